// A screenful of photos to answer for, each under the labels that are proposed for it.

import { each, saidOf, save } from "../saving.js";
import { showPhoto } from "../views/photo.js";
import { currentVocabulary, nameOf, namesOf } from "../vocabulary.js";
import { count, el, fileName, go, message, percent } from "./dom.js";
import { Grid } from "./grid.js";
import { pickLabel } from "./picker.js";
import { toast } from "./toast.js";

const CHROME = 52; // a band and a caption
const DOUBLE_TAP = 700; // milliseconds within which a second press must not accept the next screen
const GUESSES = { unknown: "Like nothing taught", possible: "Only a guess" };
const isGuess = (photo) => photo.status in GUESSES;
const runOf = (photo) => JSON.stringify(isGuess(photo) ? null : photo.proposed);

/** Subclasses have `fetch(size, passed)` and `nothingLeft()`, and may have `shown(shareOfGuesses)`. */
export class Sheet {
  path = "answers";
  passed = new Set();
  /** The actions of a view whose whole screen may be accepted. */
  accepting = [
    {
      key: "a",
      label: "Accept all",
      primary: true,
      run: () => this.acceptAll(),
      help: "Accept the rest of the screen",
    },
    { key: "y", label: "Accept", run: () => this.accept() },
  ];
  #turn = 0;
  #deafUntil = 0;

  constructor(name, top) {
    this.name = name;
    const describe = (photo) => ({ ...this.describe(photo), ...photo.answer });
    this.grid = new Grid({ label: "Photos", describe, open: () => this.open(), chrome: CHROME });
    this.element = el("section", {}, top, this.grid.element);
  }

  describe(photo) {
    const proposed = photo.proposed.length ? namesOf(photo.proposed) : "No label";
    const guess = isGuess(photo) && photo.proposed.length > 0;
    return {
      band: isGuess(photo) ? GUESSES[photo.status] : proposed,
      run: runOf(photo),
      state: photo.status,
      caption: [
        el("span", {}, guess ? [namesOf(photo.proposed), "?"] : fileName(photo.path)),
        !isGuess(photo) && photo.probability && el("b", {}, percent(photo.probability)),
      ],
    };
  }

  /** What accepting a photo says of it. */
  accepted(photo) {
    return each(photo.proposed, true);
  }

  enter() {
    if (!this.grid.photos.some((photo) => photo.answer)) this.load();
    this.grid.focus();
  }

  update() {
    if (!this.grid.photos.length && !this.loading) this.load();
  }

  move(event) {
    return this.grid.move(event);
  }

  async load() {
    const turn = ++this.#turn;
    this.loading = true;
    if (!this.grid.element.textContent) this.grid.show([], message("One moment…"));
    try {
      const [photos] = await Promise.all([this.fetch(this.grid.capacity, [...this.passed]), currentVocabulary()]);
      if (turn !== this.#turn) return;
      const runs = Map.groupBy(photos, runOf).values();
      const order = (a, b) => isGuess(a[0]) - isGuess(b[0]) || b.length - a.length;
      const likeliest = (run) => run.sort((a, b) => b.probability - a.probability);
      this.grid.show([...runs].sort(order).flatMap(likeliest), this.nothingLeft());
      this.shown?.(photos.filter(isGuess).length / photos.length);
      if (document.activeElement === document.body) this.grid.focus();
    } finally {
      if (turn === this.#turn) this.loading = false;
    }
  }

  next() {
    for (const photo of this.grid.photos) this.passed.add(photo.id);
    return this.load();
  }

  /** All that can be seen and has no answer yet, but for mere guesses. */
  acceptAll() {
    if (Date.now() < this.#deafUntil) return;
    const open = this.grid.photos.filter((photo) => !photo.answer && !isGuess(photo));
    const seen = open.filter((photo) => this.grid.shows(photo));
    if (seen.length) {
      this.#deafUntil = Date.now() + DOUBLE_TAP;
      return this.accept(seen);
    }
    if (open.length) toast("Photos that cannot be seen are not accepted.");
    else if (this.grid.photos.some((photo) => !photo.answer))
      toast("The rest are only guesses. Accept or label each, or go on.");
  }

  accept(photos = this.grid.targets) {
    const shown = (photo) => ({ badge: photo.proposed.length ? namesOf(photo.proposed) : "No label" });
    const overrule = photos.every((photo) => photo.answer);
    return this.settle(photos, (photo) => this.accepted(photo), shown, "accepted", {
      overrule,
      new: photos.some((photo) => photo.hasNewLabel),
    });
  }

  async correct(photos = this.grid.targets) {
    const picked = photos.length && (await pickLabel(`Label ${count(photos.length, "photo")}`, { photos }));
    if (picked) await this.give(photos, picked);
  }

  give(photos, { name, isNew }) {
    const shown = () => ({ badge: nameOf(name) });
    return this.settle(photos, () => each([name], true), shown, `labelled ${name}`, { new: Boolean(isNew) });
  }

  open() {
    showPhoto(this.grid, (photo, picked) => this.give([photo], picked));
  }

  /** Saves what is `said` of each photo, and only then marks its tile with what is `shown`. */
  async settle(photos, said, shown, verb, options = {}) {
    if (!photos.length || this.loading) return;
    const screen = this.grid.photos;
    const before = photos.map((photo) => photo.answer);
    const mark = (answer) => {
      photos.forEach((photo, at) => (photo.answer = answer(photo, at)));
      this.grid.redraw(photos);
    };
    const unmark = () => mark((_, at) => before[at]);
    mark(() => ({ state: "saving" }));
    this.#advance();
    const restore = () => {
      unmark();
      this.#showAgain(screen, photos[0]);
    };
    const body = { said: saidOf(photos, said), ...options };
    const { outranked } = await save(this.path, body, `${count(photos.length, "photo")} ${verb}`, restore).catch(
      (error) => {
        unmark();
        throw error;
      },
    );
    mark((photo) => ({
      state: "saved",
      ...(outranked.includes(photo.id) ? { badge: "Answered before" } : shown(photo)),
    }));
    const finished =
      this.grid.photos.includes(photos[0]) && screen.every((photo) => photo.answer && photo.answer.state !== "saving");
    if (finished) this.next();
  }

  #advance() {
    const { photos, at } = this.grid;
    const open = [...photos.slice(at), ...photos.slice(0, at)].find((photo) => !photo.answer);
    this.grid.select([]);
    if (open) this.grid.moveTo(photos.indexOf(open));
  }

  #showAgain(screen, photo) {
    if (this.element.hidden) go(this.name);
    this.#turn += 1;
    this.loading = false;
    for (const one of screen) this.passed.delete(one.id);
    this.grid.show(screen);
    this.grid.moveTo(screen.indexOf(photo));
  }
}
