// How far the labels can be trusted, and the ways to find out more.

import { get } from "../api.js";
import { button, count, el, fill, go, heading, message, number, percent } from "../parts/dom.js";
import { STATES, states } from "../parts/header.js";
import { lookAgain } from "../parts/notices.js";
import { status } from "../status.js";
import { DRAWN, drawAudit } from "./audit.js";
import { REPORT, card, downloadButton } from "./download.js";

const MANY_UNKNOWN = 0.2;

function advice({ sure, unsure, unknown }) {
  const line = (text, view, link) => el("p", { className: "advice" }, `${text} `, el("a", { href: `#${view}` }, link));
  if (unknown > MANY_UNKNOWN * status.photos) {
    return line(
      `${percent(unknown / status.photos)} of the photos are like nothing that was taught.`,
      "groups",
      "Name more groups",
    );
  }
  const wanted = "No proposal can be sure yet. That takes more examples, of different individuals, or an audit.";
  return unsure > 0 && !sure && line(wanted, "review", "Review more photos");
}

export class Quality {
  report = downloadButton("report.html", "Download the report");
  actions = [
    { key: "d", run: () => go("doubts"), help: "Check the doubted labels" },
    { key: "a", run: () => this.audit(), help: "Audit" },
    { key: "r", run: () => this.report.click(), help: "Download the report" },
    { key: "s", label: "Look for new photos", run: lookAgain },
  ];

  constructor() {
    this.content = el("div", { className: "cards" });
    const top = heading("Quality", "How far the labels can be trusted.");
    this.element = el("section", { className: "narrow scrolls" }, top, this.content);
  }

  enter() {
    this.update({});
  }

  async update({ version }) {
    if (version === status.version) return;
    if (!status.model) return void fill(this.content, message("No model yet", "Name a group of look-alikes first."));
    const [quality, doubts] = await Promise.all([get("quality"), get("doubts")]);
    this.quality = quality;
    const doubted = doubts.photos.length;
    fill(
      this.content,
      this.overview(),
      card(
        "Doubted labels",
        doubted
          ? `The model disagrees with the labels of ${count(doubted, "photo")}.`
          : "The model doubts none of your labels.",
        doubted > 0 && button("Check them", () => go("doubts")),
      ),
      card(
        "Audit",
        quality.audited
          ? `You have checked ${count(quality.audited, "photo")} drawn at random. More of them narrow the range.`
          : "Check some photos drawn at random, and the estimate becomes a measurement.",
        button(quality.pending ? `Go on: ${number(quality.pending)} left` : `Audit ${DRAWN} photos`, () =>
          this.audit(),
        ),
      ),
      card("Report", REPORT, this.report),
      el(
        "article",
        { className: "wide" },
        el("h2", {}, "The model"),
        el("p", {}, quality.summary.replaceAll("\n  ", " ")),
      ),
      quality.skips > 0 &&
        el(
          "details",
          { className: "wide" },
          el("summary", {}, `${count(quality.skips, "file")} could not be read`),
          quality.skipped.map(({ path, cause }) => el("p", {}, `${path}: ${cause}`)),
        ),
    );
  }

  audit() {
    return this.quality?.pending ? go("audit") : drawAudit();
  }

  overview() {
    const { estimate, counts } = status;
    const legend = (state) =>
      el("li", {}, el("span", { className: `dot ${state}` }), el("b", {}, number(counts[state])), ` ${STATES[state]}`);
    const basis = estimate?.audited
      ? `from an audit of ${count(estimate.audited, "photo")}`
      : "if all photos are of kinds that were taught";
    return el(
      "article",
      { className: "wide overview" },
      estimate &&
        el(
          "div",
          {},
          el("h2", {}, `Estimated ${estimate.measure}`),
          el("strong", {}, percent(estimate.value)),
          el("p", {}, `Probably ${percent(estimate.low)} to ${percent(estimate.high)}, ${basis}.`),
        ),
      counts &&
        el(
          "div",
          {},
          el("h2", {}, count(status.photos, "photo")),
          states(),
          el(
            "ul",
            {},
            Object.keys(STATES)
              .filter((state) => counts[state])
              .map(legend),
          ),
          el(
            "p",
            {},
            `Sure proposals are right at least ${percent(status.precision)} of the time, though some name only a broader label. Unknown photos are like nothing that was taught.`,
          ),
        ),
      counts && advice(counts),
    );
  }
}
