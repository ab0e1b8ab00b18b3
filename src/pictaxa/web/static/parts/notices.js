// What the user must know whatever the view: a stopped server, a missing drive, work in progress.

import { STOPPED, post } from "../api.js";
import { refresh, status } from "../status.js";
import { button, el, fileName, fill, go, meter, number, percent } from "./dom.js";

const SOURCES = { folders: "the folders' names", keywords: "the photos' keywords", imageclef: "ImageCLEF files" };
const MOST_COUNTED = 5_000_000; // more are the bytes of a download
const FEWEST_SHOWN = 200;
const dismissed = new Set();

export const sourceName = (source) => SOURCES[source] ?? (source === "none" ? "my answers alone" : fileName(source));

export const lookAgain = () => post("scan").then(refresh);

export const chooseSource = (source) => post("labels/source", { source }).then(refresh);

export const progressText = ({ title, done, total }) =>
  `${title}: ${total > MOST_COUNTED ? percent(done / total) : `${number(done)} of ${number(total)}`}`;

const notice = (kind, text, ...more) => el("div", { className: `notice ${kind}` }, el("p", {}, text), more);

function dismissible(text, ...more) {
  const dismiss = () => {
    dismissed.add(text);
    drawNotices(document.querySelector("#waiting").hidden);
  };
  return !dismissed.has(text) && notice("", text, more, button("OK", dismiss));
}

function notices(shown) {
  const { stopped, unreachable, trouble, unlearnable, detected, source, note, indexing, progress } = status;
  if (stopped || unreachable) return shown && notice("bad", stopped ? STOPPED : unreachable);
  const notLabels = async () => {
    await chooseSource("none");
    go("groups");
  };
  const taken =
    detected && dismissible(`Labels are taken from ${sourceName(source)}.`, button("Those are not labels", notLabels));
  if (!shown) return taken;
  return [
    trouble && notice("bad", trouble, button("Look again", lookAgain)),
    unlearnable && notice("", unlearnable),
    taken,
    note && dismissible(note),
    indexing &&
      progress?.total > FEWEST_SHOWN &&
      notice(
        "working",
        `${progressText(progress)}. You can work with the photos that are done.`,
        meter(progress.done / progress.total),
      ),
  ];
}

/** While no view is shown, the waiting screen says most of it. */
export function drawNotices(shown) {
  const place = document.querySelector("#notices");
  const fresh = el("div", {}, notices(shown));
  if (fresh.textContent !== place.textContent) fill(place, [...fresh.children]);
}
