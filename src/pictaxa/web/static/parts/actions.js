// An action is { key, run, label?, primary?, aside? }. With a label, it is also a button that shows its key.

import { el } from "./dom.js";

const KEY_NAMES = { Escape: "Esc", " ": "Space" };

export const keyCap = (key) => el("kbd", {}, KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key));

export const actionBar = (actions) =>
  actions
    .filter((action) => action.label)
    .map(({ key, label, run, primary, aside }) =>
      el(
        "button",
        {
          type: "button",
          className: primary ? "primary" : aside ? "aside" : "",
          onclick: () => run(),
          onmousedown: (event) => event.preventDefault(), // or else the next Space or Enter would press it again
        },
        label,
        keyCap(key),
      ),
    );

/** Whether the key belongs to the control that has the focus. */
export function isTyping({ target, key }) {
  if (target.matches("input:not([type=radio]), select")) return true;
  if (target.matches("input")) return key.startsWith("Arrow") || key === " ";
  return target.matches("a, button, summary") && (key === "Enter" || key === " ");
}

/** A key that is held down acts once, so that it cannot answer for photos that nobody saw. */
export function runKey(event, actions) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const chord = event.ctrlKey || event.metaKey || event.altKey;
  const action = actions.find((one) => one.key === key);
  if (!action || (chord && (key !== "z" || event.shiftKey))) return;
  event.preventDefault();
  if (!event.repeat || action.repeats) action.run();
}
