// Photos as tiles, with a cursor and a selection.

import { pictureOf } from "../api.js";
import { onStatus, status } from "../status.js";
import { el, fill } from "./dom.js";

const SIDE = 168; // the least width of a tile's picture, in pixels
const MOST_SIDE = 340;
const GAP = 10;
const MOST_SHOWN = 200;
let grids = 0;

export class Grid {
  photos = [];
  selected = new Set();
  at = 0;
  #anchor = 0;
  #tiles = new Map();

  /**
   * `describe(photo)` gives { band?, run?, caption, badge?, state? }; neighbours with one `run` share a band.
   * `chrome` is the height of a tile less its picture. With it the grid never scrolls: all tiles are in sight.
   */
  constructor({ label, describe, open, click, chrome }) {
    Object.assign(this, { describe, open, click, chrome, id: `grid-${++grids}` });
    this.list = el("div", { className: "tiles", role: "listbox", ariaLabel: label, tabIndex: 0 });
    this.list.ariaMultiSelectable = "true";
    this.element = el("div", { className: chrome ? "grid fitted" : "grid" }, this.list);
    new ResizeObserver(() => this.#lay()).observe(this.element);
    onStatus((before) => before.unreachable && !status.unreachable && this.#retry());
  }

  get current() {
    return this.photos[this.at];
  }

  /** What an action applies to: the selection, or else the photo at the cursor. */
  get targets() {
    return this.selected.size
      ? this.photos.filter((photo) => this.selected.has(photo))
      : this.photos.slice(this.at, this.at + 1);
  }

  /** How many tiles fit. */
  get capacity() {
    const fit = (room, size) => Math.max(1, Math.floor((room + GAP) / (size + GAP)));
    const { clientWidth, clientHeight } = this.element;
    return Math.min(MOST_SHOWN, fit(clientWidth, SIDE) * fit(clientHeight, 0.8 * SIDE + this.chrome));
  }

  /** Whether the photo's picture is there to be seen. */
  shows(photo) {
    return this.#tiles.get(photo).querySelector("img").naturalWidth > 0;
  }

  show(photos, instead) {
    Object.assign(this, { photos: [], at: 0 });
    this.#anchor = 0;
    this.selected.clear();
    this.#tiles.clear();
    fill(this.list).hidden = !photos.length;
    this.element.querySelector(".message")?.remove();
    if (!photos.length && instead) this.element.append(instead);
    this.element.scrollTop = 0;
    this.add(photos);
  }

  add(photos) {
    for (const photo of photos) {
      this.#tiles.set(photo, this.#tile(photo, this.photos.length));
      this.photos.push(photo);
    }
    this.list.append(...photos.map((photo) => this.#tiles.get(photo)));
    this.redraw(photos);
  }

  redraw(photos = this.photos) {
    for (const photo of photos.filter((one) => this.#tiles.has(one))) {
      const tile = this.#tiles.get(photo);
      const { band, run, caption, badge, state } = this.describe(photo);
      Object.assign(tile.dataset, { state: state ?? "", run: run ?? "" });
      const strip = fill(tile.querySelector(".band"), el("span", {}, band));
      Object.assign(strip, { hidden: !band, title: strip.textContent });
      fill(tile.querySelector(".caption"), caption);
      fill(tile.querySelector(".badge"), badge).hidden = !badge;
    }
    this.#lay();
    this.#mark();
  }

  focus() {
    this.list.focus({ preventScroll: true });
  }

  select(photos) {
    this.selected = new Set(photos);
    this.#mark();
  }

  /** Selects the photos that share a band with this one. */
  selectRun(photo = this.current) {
    this.select(this.photos.filter((other) => this.describe(other).run === this.describe(photo).run));
  }

  moveTo(at, extend = false) {
    this.at = Math.max(0, Math.min(this.photos.length - 1, at));
    if (!extend) this.#anchor = this.at;
    else
      this.selected = new Set(this.photos.slice(Math.min(this.at, this.#anchor), Math.max(this.at, this.#anchor) + 1));
    this.#mark();
    if (!this.chrome) this.#tiles.get(this.current)?.scrollIntoView({ block: "nearest" });
  }

  /** Returns whether the key was one of the grid's. */
  move(event) {
    const { key, shiftKey, altKey } = event;
    const chord = event.ctrlKey || event.metaKey;
    const columns = this.#columns;
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
    const step = { ...steps, Home: -Infinity, End: Infinity }[key];
    if (!this.photos.length || altKey) return false;
    if (step) this.moveTo(key === "ArrowUp" && this.at < columns ? this.at : this.at + step, shiftKey);
    else if (key === " ") this.#toggle(this.current);
    else if (key === "a" && chord) this.select(this.photos);
    else if (key === "Escape") this.select([]);
    else return false;
    this.focus();
    return true;
  }

  get #columns() {
    return getComputedStyle(this.list).gridTemplateColumns.split(" ").length;
  }

  #toggle(photo) {
    if (!this.selected.delete(photo)) this.selected.add(photo);
    this.#mark();
  }

  #tile(photo, at) {
    const picture = el("img", { alt: photo.path, loading: this.chrome ? "eager" : "lazy", draggable: false });
    picture.onerror = picture.onload = (event) => picture.parentNode.classList.toggle("lost", event.type === "error");
    picture.src = pictureOf(photo);
    const lens = el("span", { className: "lens", title: "Open", ariaHidden: "true" });
    const band = el("div", { className: "band" });
    const onclick = ({ target, shiftKey }) => {
      this.moveTo(at, shiftKey);
      if (target === lens) this.open();
      else if (band.contains(target)) this.selectRun(photo);
      else if (!shiftKey) this.click ? this.click(photo) : this.#toggle(photo);
    };
    return el(
      "div",
      { className: "tile", role: "option", id: `${this.id}-${at}`, onclick, ondblclick: () => this.open() },
      band,
      el("div", { className: "frame", title: photo.path }, picture, el("span", { className: "badge" }), lens),
      el("div", { className: "caption" }),
    );
  }

  #mark() {
    for (const [photo, tile] of this.#tiles) {
      tile.ariaSelected = this.selected.has(photo);
      tile.classList.toggle("cursor", photo === this.current);
    }
    this.list.setAttribute("aria-activedescendant", this.#tiles.get(this.current)?.id ?? "");
  }

  /** Takes the number of columns that makes the pictures largest, joins the bands, and shortens long names. */
  #lay() {
    const { clientWidth, clientHeight } = this.element;
    if (!this.chrome || !this.photos.length || !clientWidth) return;
    const layouts = this.photos.map((_, at) => {
      const [columns, rows] = [at + 1, Math.ceil(this.photos.length / (at + 1))];
      const width = Math.min(MOST_SIDE, (clientWidth + GAP) / columns - GAP);
      const height = Math.min(width, (clientHeight + GAP) / rows - GAP - this.chrome);
      return { columns, width, height, size: Math.min(0.85 * width, height) };
    });
    const { columns, width, height } = layouts.reduce((best, one) => (one.size >= best.size ? one : best));
    this.list.style.gridTemplateColumns = `repeat(${columns}, ${width}px)`;
    this.list.style.gridAutoRows = `${height + this.chrome}px`;
    const tiles = [...this.#tiles.values()];
    let span = 0;
    for (let at = tiles.length - 1; at >= 0; at -= 1) {
      const follows = at % columns > 0 && tiles[at].dataset.run === tiles[at - 1].dataset.run;
      tiles[at].classList.toggle("follows", follows);
      tiles[at].style.setProperty("--span", ++span);
      if (!follows) span = 0;
    }
    const texts = [...this.list.querySelectorAll(".band, .badge, .caption > span")];
    for (const text of texts) text.classList.remove("tight");
    for (const text of texts.filter((one) => one.scrollWidth > one.clientWidth)) text.classList.add("tight");
  }

  #retry() {
    for (const picture of this.list.querySelectorAll(".lost img")) picture.src += "";
  }
}
