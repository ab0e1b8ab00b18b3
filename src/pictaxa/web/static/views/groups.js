// Groups of look-alikes: leave out the odd ones, and name the rest.

import { get, pictureOf } from "../api.js";
import { button, count, el, fileName, fill, go, heading, message, number } from "../parts/dom.js";
import { Grid } from "../parts/grid.js";
import { kindSwitch } from "../parts/kind.js";
import { pickLabel } from "../parts/picker.js";
import { toast } from "../parts/toast.js";
import { each, saidOf, save } from "../saving.js";
import { status } from "../status.js";
import { currentVocabulary } from "../vocabulary.js";
import { showPhoto } from "./photo.js";

const CHROME = 24; // a caption

export class Groups {
  groups = [];
  at = 0;
  actions = [
    {
      key: "l",
      label: "Name this group",
      primary: true,
      run: () => this.name(),
      help: "Name the group, or the selection",
    },
    {
      key: "x",
      label: "Leave out",
      run: () => this.leaveOut(this.grid.targets, 1),
      help: "Leave out, or take back in",
    },
    { key: "n", label: "Next group", run: () => this.show(this.at + 1) },
    { key: "p", run: () => this.show(this.at - 1), help: "Previous group" },
    { key: "r", label: "Regroup", run: () => this.load(), help: "Group the remaining photos anew" },
    { key: "Enter", run: () => this.open(), help: "Open the photo" },
  ];

  constructor() {
    const describe = ({ path, out }) => ({
      caption: el("span", {}, fileName(path)),
      ...(out && { state: "out", badge: "Left out" }),
    });
    const click = (photo) => this.leaveOut([photo]);
    this.grid = new Grid({ label: "Look-alikes", describe, click, open: () => this.open(), chrome: CHROME });
    this.kind = el("div");
    this.covers = el("div", { className: "covers", role: "group", ariaLabel: "Groups" });
    this.hint = el("span");
    const top = heading("These look alike", this.hint, this.kind);
    this.element = el("section", {}, top, el("div", { className: "beside" }, this.covers, this.grid.element));
  }

  enter() {
    this.update();
    if (this.stamp !== status.stamp || !this.groups.length) this.load();
    this.grid.focus();
  }

  async update(before) {
    if (before?.stamp === status.stamp) return;
    await currentVocabulary();
    fill(this.kind, kindSwitch());
  }

  move(event) {
    return this.grid.move(event);
  }

  async load() {
    Object.assign(this, { groups: [], stamp: status.stamp });
    fill(this.covers);
    this.grid.show([], message("Looking for look-alikes…"));
    this.groups = (await get("groups")).groups;
    this.show(0);
  }

  /** Only as many as fit are shown, the most typical first, and only those get the name. */
  show(at) {
    this.at = (at + this.groups.length) % this.groups.length || 0;
    const cover = (group, place) => {
      const picture = el("img", { src: pictureOf(group.photos[0]), alt: "", loading: "lazy" });
      const ariaLabel = `Group of ${count(group.size, "photo")}`;
      const choice = button([picture, el("span", {}, number(group.size))], () => this.show(place));
      return Object.assign(choice, { ariaLabel, ariaCurrent: place === this.at, tabIndex: -1 });
    };
    fill(this.covers, this.groups.map(cover)).children[this.at]?.scrollIntoView({
      block: "nearest",
      inline: "nearest",
    });
    const review = status.model && button("Review the proposals", () => go("review"), "primary");
    const none = message("No groups are left", "Each photo has a label, or a proposal that is sure.", review);
    this.grid.show(this.groups[this.at]?.photos.slice(0, this.grid.capacity) ?? [], none);
    const [shown, size] = [this.grid.photos.length, this.groups[this.at]?.size];
    fill(
      this.hint,
      shown < size && `The ${shown} most typical of ${number(size)}. `,
      size && "Click the odd ones, then name the rest.",
    );
    if (!this.element.hidden && !document.querySelector("dialog[open]")) this.grid.focus();
  }

  leaveOut(photos, step = 0) {
    const out = !photos.every((photo) => photo.out);
    for (const photo of photos) photo.out = out;
    this.grid.select([]);
    this.grid.redraw(photos);
    this.grid.moveTo(this.grid.at + step);
  }

  open() {
    showPhoto(this.grid, (photo, picked) => this.give([photo], picked));
  }

  async name() {
    const chosen = this.grid.selected.size ? this.grid.targets : this.grid.photos;
    const photos = chosen.filter((photo) => !photo.out && this.grid.shows(photo));
    if (!photos.length) return toast("There is no photo to name here.");
    const picked = await pickLabel(`Name ${count(photos.length, "photo")}`, { photos });
    if (picked) await this.give(photos, picked);
  }

  /** A group that is named as a whole is done with. Of one that is named in part, the rest stays. */
  async give(photos, { name, isNew }) {
    const { groups, at } = this;
    const restore = () => {
      if (this.element.hidden) go("groups");
      this.groups = groups;
      this.show(at);
    };
    const whole = this.grid.photos.every((photo) => photo.out || photos.includes(photo));
    const body = { said: saidOf(photos, () => each([name], true)), new: Boolean(isNew) };
    await save("answers", body, `${count(photos.length, "photo")} labelled ${name}`, restore);
    if (groups !== this.groups) return;
    const rest = {
      size: groups[at].size - photos.length,
      photos: groups[at].photos.filter((one) => !photos.includes(one)),
    };
    this.groups = whole ? groups.toSpliced(at, 1) : groups.with(at, rest);
    if (this.groups.length) this.show(at);
    else await this.load();
  }
}
