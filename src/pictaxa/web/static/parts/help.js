// The list of keys.

import { keyCap } from "./actions.js";
import { button, el, modal } from "./dom.js";

const GRID = [
  [["←", "↑", "↓", "→"], "Move"],
  [["Shift", "→"], "Select a range"],
  [[" "], "Select one more"],
  [["Ctrl", "a"], "Select all"],
  [["Escape"], "Select none"],
];
const EVERYWHERE = [
  [["1", "…", "6"], "Go to a view"],
  [["/"], "Search"],
  [["z"], "Undo"],
];

const list = (title, keys) =>
  keys.length > 0 && [
    el("h3", {}, title),
    el(
      "dl",
      {},
      keys.map(([caps, text]) => [el("dt", {}, caps.map(keyCap)), el("dd", {}, text)]),
    ),
  ];

export function showHelp(actions) {
  const own = actions.map(({ key, label, help }) => [[key], help ?? label]);
  const dialog = modal(
    "help",
    "Keys",
    el(
      "div",
      {},
      el(
        "div",
        { className: "heading" },
        el("h2", {}, "Keys"),
        button("Close", () => dialog.close()),
      ),
      list("In this view", own),
      list("Among photos", GRID),
      list("Everywhere", EVERYWHERE),
    ),
  );
}
