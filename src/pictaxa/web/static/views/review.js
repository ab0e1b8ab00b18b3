// The photos that are most worth an answer, or all proposals of one label.

import { post } from "../api.js";
import { button, el, fill, go, heading, message } from "../parts/dom.js";
import { pickLabel } from "../parts/picker.js";
import { Sheet } from "../parts/sheet.js";
import { each } from "../saving.js";
import { status } from "../status.js";
import { nameOf, namesOf, vocabulary } from "../vocabulary.js";
import { moreLike } from "./photo.js";

const WORTH = "Most worth an answer";

export class Review extends Sheet {
  label = null;
  actions = [
    ...this.accepting,
    { key: "l", label: "Label…", run: () => this.correct(), help: "Give another label, or a new one" },
    { key: "x", label: "Reject", run: () => this.reject() },
    { key: "n", label: "Next screen", run: () => this.next(), help: "Next screen, leaving the rest unanswered" },
    { key: "g", run: () => this.grid.selectRun(), help: "Select all with this proposal" },
    { key: "f", run: () => this.filter(), help: "Show the proposals of one label" },
    { key: "m", run: () => moreLike(this.grid.current), help: "More like this" },
    { key: "Enter", run: () => this.open(), help: "Open the photo" },
  ];

  constructor() {
    const showing = button(WORTH, () => this.filter(), "choice");
    const hint = el("span");
    super("review", heading("Are these right?", hint, el("label", {}, "Show ", showing)));
    Object.assign(this, { showing, hint });
  }

  shown(guesses) {
    const groups = [
      "The model knows too little of these. ",
      el("a", { href: "#groups" }, "Naming groups"),
      " is quicker.",
    ];
    fill(this.hint, guesses > 0.5 ? groups : "Correct or reject the wrong ones, then accept the rest.");
  }

  async fetch(size, passed) {
    return status.model ? (await post("screen", { size, passed, label: this.label })).photos : [];
  }

  async filter() {
    const allowed = (label) => !(label.isBranch && vocabulary.isList);
    const first = [{ name: null, content: WORTH }];
    const picked = await pickLabel("Show the proposals of", { first, allowed, adds: false });
    if (!picked) return;
    this.label = picked.name;
    fill(this.showing, picked.name ? nameOf(picked.name) : WORTH);
    await this.startOver();
    this.grid.focus();
  }

  startOver() {
    this.passed.clear();
    return this.load();
  }

  /** Where the proposal is that there is no label, the only way to disagree is to give one. */
  reject() {
    const photos = this.grid.targets.filter((photo) => photo.proposed.length);
    if (!photos.length) return this.correct();
    const shown = (photo) => ({ state: "rejected", badge: ["Not ", namesOf(photo.proposed)] });
    return this.settle(photos, (photo) => each(photo.proposed, false), shown, "rejected");
  }

  nothingLeft() {
    if (status.learning) return message("Learning…", "New proposals will be here in a moment.");
    if (!status.model) {
      const start = button("Go to the groups", () => go("groups"), "primary");
      return message(
        "Nothing to review yet",
        "Name a group of look-alikes, and pictaxa starts to propose labels.",
        start,
      );
    }
    const again = this.passed.size > 0 && button("Look through the open ones again", () => this.startOver());
    const all = this.label !== null && button("Show something else", () => this.filter());
    const quality = button("See the quality", () => go("quality"), "primary");
    return message("Nothing is left to review", "", el("div", { className: "bar" }, quality, all, again));
  }
}
