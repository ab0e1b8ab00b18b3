// The folder's name, and how far the labelling has come.

import { status } from "../status.js";
import { el, fill, number, percent } from "./dom.js";

export const STATES = { given: "labelled", sure: "sure", unsure: "unsure", unknown: "unknown", no: "with no label" };

/** A bar of all photos by their state. */
export function states() {
  const parts = Object.entries(STATES).map(([state, name]) => {
    const part = el("span", { className: state, title: `${number(status.counts[state])} ${name}` });
    part.style.width = `${(100 * status.counts[state]) / status.photos}%`;
    return part;
  });
  return el("span", { className: "meter", ariaHidden: "true" }, parts);
}

const figure = (id, value, text, title = "") => el("span", { id, title }, el("b", {}, value), ` ${text}`);

export function drawHeader() {
  const { name, photos, counts, estimate } = status;
  if (!name) return;
  document.title = `${name} · pictaxa`;
  document.querySelector("#folder").textContent = name;
  const learning = photos && status.learning && !status.stopped && !status.unreachable;
  const range = estimate && `Probably between ${percent(estimate.low)} and ${percent(estimate.high)}`;
  const figures = counts
    ? [
        figure("labelled", number(counts.given), "labelled"),
        figure("sure", number(counts.sure), "sure", `Right at least ${percent(status.precision)} of the time`),
        el("span", {}, `of ${number(photos)}`),
        estimate && figure("estimate", `≈${percent(estimate.value)}`, estimate.measure, range),
      ]
    : photos && figure("photos", number(photos), photos === 1 ? "photo" : "photos");
  fill(
    document.querySelector("#figures"),
    el("span", { className: "pulse", hidden: !learning, title: "Learning" }),
    el("div", {}, el("div", { className: "numbers" }, figures), counts && states()),
  );
}
