// What the page shows before it has photos: the progress, or what stands in the way.

import { STOPPED } from "../api.js";
import { button, el, fill, message, meter } from "../parts/dom.js";
import { chooseSource, lookAgain, progressText, sourceName } from "../parts/notices.js";
import { status } from "../status.js";

const SECONDS_TO_JUDGE = 3;
let started;

/** Until the user has `chosen` a view, the page also waits to see whether there is a model. */
export const mustWait = (chosen) =>
  !status.described || status.sources.length > 0 || (!chosen && !status.model && status.proposing);

function timeLeft({ title, done, total }) {
  if (started?.title !== title || started.done > done) started = { title, done, time: Date.now() };
  const seconds = (Date.now() - started.time) / 1000;
  if (seconds < SECONDS_TO_JUDGE || done === started.done) return "";
  const minutes = Math.round(((total - done) * seconds) / (done - started.done) / 60);
  return minutes ? `, about ${minutes} min left` : ", under a minute left";
}

function content() {
  const { stopped, unreachable, trouble, sources, note, progress, indexing } = status;
  if (stopped) return message("Not connected", STOPPED);
  if (unreachable) return message("The photos are out of reach", unreachable);
  if (trouble) return message("Nothing to show yet", trouble, button("Look again", lookAgain, "primary"));
  if (sources.length) {
    const choices = [...sources, "none"].map((one) => button(`Use ${sourceName(one)}`, () => chooseSource(one)));
    return message("Which labels are meant?", note, el("div", { className: "bar" }, choices));
  }
  if (!indexing && status.described) return message("Learning your labels…", "The other views are open already.");
  return message(
    `Getting to know ${status.name}`,
    "The photos stay on this computer, and are never changed. You can start after the first few hundred.",
    meter(progress ? progress.done / progress.total : 0),
    el("p", { id: "progress" }, progress ? progressText(progress) + timeLeft(progress) : "One moment…"),
  );
}

export const drawWaiting = (element) => fill(element, content());
