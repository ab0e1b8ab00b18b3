// The given labels that the model disagrees with.

import { get } from "../api.js";
import { button, el, go, heading, message, percent } from "../parts/dom.js";
import { Sheet } from "../parts/sheet.js";
import { each } from "../saving.js";
import { status } from "../status.js";
import { nameOf } from "../vocabulary.js";

export class Doubts extends Sheet {
  tab = "quality";
  actions = [
    { key: "y", label: "Keep the label", run: () => this.accept() },
    { key: "c", label: "Change as suggested", run: () => this.change() },
    { key: "l", label: "Label…", run: () => this.correct() },
    { key: "n", label: "Next screen", run: () => this.next() },
    { key: "Enter", run: () => this.open(), help: "Open the photo" },
  ];

  constructor() {
    const hint = "Above each photo is the label that it has, and below it what the model takes it for.";
    super("doubts", heading("Doubted labels", hint, el("a", { href: "#quality" }, "Back to the quality")));
  }

  async fetch(size, passed) {
    const photos = status.model ? (await get("doubts")).photos : [];
    const shown = photos.filter((photo) => !passed.includes(photo.id)).slice(0, size);
    return shown.map((photo) => ({ ...photo, proposed: photo.label ? [photo.label] : [] }));
  }

  describe(photo) {
    const { label, likelier, probability } = photo;
    const suggested = likelier ? [label ? "→ " : "+ ", nameOf(likelier)] : "Does not apply";
    const caption = [el("span", { className: "strong" }, suggested), el("b", {}, percent(probability))];
    return { ...super.describe(photo), caption, ...(!label && { band: "A label is missing" }) };
  }

  accepted({ label, likelier }) {
    return each([label || likelier], Boolean(label));
  }

  change() {
    const said = ({ label, likelier }) => ({
      ...(label && each([label], false)),
      ...(likelier && each([likelier], true)),
    });
    const shown = ({ label, likelier }) => ({ badge: likelier ? nameOf(likelier) : ["Not ", nameOf(label)] });
    return this.settle(this.grid.targets, said, shown, "changed");
  }

  nothingLeft() {
    return message(
      "No label is in doubt",
      "",
      button("Back to the quality", () => go("quality"), "primary"),
    );
  }
}
