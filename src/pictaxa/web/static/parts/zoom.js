// A picture that can be enlarged and moved: by wheel, drag, pinch, double click, or from outside by keys.

import { pictureOf } from "../api.js";
import { el } from "./dom.js";

const MOST = 16;
const SHARP_FROM = 1.5;

export class Zoom {
  scale = 1;
  #x = 0;
  #y = 0;
  #pointers = new Map();
  #sizes = new Set();

  constructor() {
    this.picture = el("img", { draggable: false });
    this.element = el("div", { className: "zoom" }, this.picture);
    const on = (type, listener) => this.element.addEventListener(type, listener);
    on("wheel", (event) => {
      event.preventDefault();
      this.by(Math.exp(-Math.max(-60, Math.min(60, event.deltaY)) / 200), event);
    });
    on("dblclick", (event) => this.by(this.scale > 1 ? 0 : 3, event));
    on("pointerdown", (event) => {
      this.element.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, event);
    });
    on("pointermove", (event) => this.#drag(event));
    on("lostpointercapture", (event) => this.#pointers.delete(event.pointerId));
  }

  show(photo) {
    this.photo = photo;
    this.#sizes = new Set();
    Object.assign(this.picture, { src: pictureOf(photo), alt: photo.path });
    this.by(0);
    this.#sharpen("large");
  }

  /** The point under the pointer, or else the middle, stays where it is. */
  by(factor, pointer) {
    const box = this.element.getBoundingClientRect();
    const x = pointer ? pointer.clientX - box.x - box.width / 2 : 0;
    const y = pointer ? pointer.clientY - box.y - box.height / 2 : 0;
    const scale = Math.max(1, Math.min(MOST, this.scale * factor));
    const grown = scale / this.scale - 1;
    this.scale = scale;
    this.pan((this.#x - x) * grown, (this.#y - y) * grown);
    if (scale > SHARP_FROM) this.#sharpen("full");
  }

  pan(right, down) {
    const within = (value, most) => Math.max(-most, Math.min(most, value));
    const overhang = (this.scale - 1) / 2;
    this.#x = within(this.#x + right, overhang * this.element.clientWidth);
    this.#y = within(this.#y + down, overhang * this.element.clientHeight);
    this.picture.style.transform = `translate(${this.#x}px, ${this.#y}px) scale(${this.scale})`;
    this.element.classList.toggle("enlarged", this.scale > 1);
  }

  /** The smaller picture stays until the larger one has come. */
  #sharpen(size) {
    if (this.#sizes.has(size)) return;
    const sizes = this.#sizes.add(size);
    const larger = el("img", { src: pictureOf(this.photo, size) });
    larger.onload = () => {
      if (sizes === this.#sizes && larger.naturalWidth >= this.picture.naturalWidth) this.picture.src = larger.src;
    };
  }

  #drag(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last) return;
    const other = [...this.#pointers.values()].find((one) => one !== last);
    const apart = (one) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1;
    if (other) this.by(apart(event) / apart(last), other);
    else this.pan(event.clientX - last.clientX, event.clientY - last.clientY);
    this.#pointers.set(event.pointerId, event);
  }
}
