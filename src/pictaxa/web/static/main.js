// Shows the view that the address names, and hands it the keys.

import { Refusal } from "./api.js";
import { actionBar, isTyping, runKey } from "./parts/actions.js";
import { el, go } from "./parts/dom.js";
import { drawHeader } from "./parts/header.js";
import { showHelp } from "./parts/help.js";
import { drawNotices } from "./parts/notices.js";
import { toast } from "./parts/toast.js";
import { undo } from "./saving.js";
import { onStatus, refresh, status } from "./status.js";
import { Audit } from "./views/audit.js";
import { Doubts } from "./views/doubts.js";
import { Download } from "./views/download.js";
import { Groups } from "./views/groups.js";
import { Labels } from "./views/labels.js";
import { Quality } from "./views/quality.js";
import { Review } from "./views/review.js";
import { Search } from "./views/search.js";
import { drawWaiting, mustWait } from "./views/waiting.js";

// A view has `element`, `actions` and `enter(argument)`. It may have `tab`, `update(statusBefore)` and `move(event)`.
const VIEWS = new Map(
  Object.entries({
    groups: Groups,
    review: Review,
    search: Search,
    labels: Labels,
    quality: Quality,
    doubts: Doubts,
    audit: Audit,
    download: Download,
  }),
);
const tabs = [...document.querySelectorAll("nav a")];
const waiting = document.querySelector("#waiting");
const views = new Map();
let current;

const EVERYWHERE = [
  { key: "z", label: "Undo", run: undo, aside: true },
  { key: "?", label: "Keys", run: () => showHelp(current?.actions ?? []), aside: true },
  { key: "/", run: () => (current?.focusQuery ? current.focusQuery() : go("search")) },
  ...tabs.map((tab, at) => ({ key: `${at + 1}`, run: () => go(tab.hash.slice(1)) })),
];

function route() {
  const [name, argument] = location.hash.slice(1).split(/\/(.*)/);
  const known = VIEWS.has(name);
  const waits = mustWait(known);
  if (current) current.element.hidden = true;
  current = undefined;
  waiting.hidden = !waits;
  if (waits) return document.querySelector("#actions").replaceChildren();
  if (!known) {
    history.replaceState(null, "", status.model ? "#review" : "#groups");
    return route();
  }
  if (!views.has(name)) {
    views.set(name, new (VIEWS.get(name))());
    document.querySelector("main").append(Object.assign(views.get(name).element, { id: `${name}-view` }));
  }
  current = views.get(name);
  current.element.hidden = false;
  for (const tab of tabs) tab.ariaCurrent = tab.hash === `#${current.tab ?? name}` ? "page" : null;
  const actions = [...current.actions, ...EVERYWHERE];
  document.querySelector("#actions").replaceChildren(el("div", { className: "bar" }, actionBar(actions)));
  current.enter(argument && decodeURIComponent(argument));
}

onStatus((before) => {
  drawHeader();
  if (!current || mustWait(true)) route();
  else if (!status.stopped && status.stamp) current.update?.(before);
  if (!current) drawWaiting(waiting);
  drawNotices(Boolean(current));
});

addEventListener("hashchange", route);
addEventListener("route", route);

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || document.querySelector("dialog[open]") || isTyping(event)) return;
  if (current?.move?.(event)) event.preventDefault();
  else runKey(event, [...(current?.actions ?? []), ...EVERYWHERE]);
});

addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) event.preventDefault();
  toast(event.reason.message, { failed: true });
});

refresh();
