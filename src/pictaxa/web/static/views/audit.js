// Photos drawn at random. Each needs an answer, since skipping the hard ones would flatter the model.

import { get, post } from "../api.js";
import { button, count, el, go, heading, message, number } from "../parts/dom.js";
import { Sheet } from "../parts/sheet.js";
import { status } from "../status.js";
import { labelNamed, namesOf, vocabulary } from "../vocabulary.js";

export const DRAWN = 50;

export const drawAudit = () => post("audit/draw", { more: DRAWN }).then(() => go("audit"));

export class Audit extends Sheet {
  tab = "quality";
  path = "audit";
  actions = [
    ...this.accepting,
    { key: "l", label: "Label…", run: () => this.correct(), help: "Give the right label; of tags, add or remove one" },
    { key: "x", label: "None of the labels", run: () => this.deny() },
    { key: "Enter", run: () => this.open(), help: "Open the photo" },
  ];

  constructor() {
    const left = el("span", { id: "audit-left" });
    const hint = "These were drawn at random. Accept a photo only if its labels are right and none is missing.";
    super("audit", heading("Audit", hint, left));
    this.left = left;
  }

  async fetch(size) {
    const { photos, audited, pending } = status.model ? await get("audit") : { photos: [], audited: 0, pending: 0 };
    Object.assign(this, { audited, pending });
    this.left.textContent = pending ? `${number(audited)} done, ${number(pending)} to go` : "";
    return photos.slice(0, size);
  }

  describe(photo) {
    const further = photo.given.length > 0 && !photo.proposed.length;
    return { ...super.describe(photo), ...(further && { band: ["Only ", namesOf(photo.given)], run: photo.id }) };
  }

  /** Tags are put right on the tile first, and then accepted together. */
  give(photos, picked) {
    const { name, isNew } = picked;
    if (vocabulary.isList) return super.give(photos, picked);
    const group = labelNamed(name)?.group ?? undefined;
    const remove = photos.every((photo) => photo.proposed.includes(name));
    for (const photo of photos) {
      const others = photo.proposed.filter(
        (other) => other !== name && (group === undefined || labelNamed(other)?.group !== group),
      );
      Object.assign(photo, { proposed: remove ? others : [...others, name], status: "unsure" });
      photo.hasNewLabel ||= isNew;
    }
    return this.grid.redraw(photos);
  }

  deny() {
    const shown = () => ({ state: "rejected", badge: "None of the labels" });
    return this.settle(this.grid.targets, () => ({}), shown, "with none of the labels");
  }

  nothingLeft() {
    if (this.pending) return message("Learning…");
    const result = button("See the result", () => go("quality"), "primary");
    const more = status.model && button(`Draw ${DRAWN} more`, drawAudit);
    const text = `You have checked ${count(this.audited, "photo")}.`;
    return message("Nothing is left to audit", text, el("div", { className: "bar" }, result, more));
  }
}
