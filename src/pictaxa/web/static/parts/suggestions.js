// The list under a text field. An entry is { content, hint? } and whatever its owner needs.

import { el, fill } from "./dom.js";

let lists = 0;

export class Suggestions {
  entries = [];
  at = -1;

  constructor(input, pick) {
    this.input = input;
    this.pick = pick;
    this.element = el("ul", { className: "suggestions", role: "listbox", id: `suggestions-${++lists}`, tabIndex: -1 });
    this.element.addEventListener("mousedown", (event) => event.preventDefault()); // the field keeps the focus
    Object.assign(input, { role: "combobox", autocomplete: "off", autocapitalize: "off", spellcheck: false });
    input.setAttribute("aria-controls", this.element.id);
    input.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step || !this.entries.length) return;
      event.preventDefault();
      this.#highlight(((this.at < 0 && step < 0 ? 0 : this.at) + step + this.entries.length) % this.entries.length);
    });
  }

  get chosen() {
    return this.entries[this.at];
  }

  show(entries, at = -1) {
    this.entries = entries;
    const option = (entry, place) =>
      el(
        "li",
        { role: "option", id: `${this.element.id}-${place}`, onclick: () => this.pick(entry) },
        el("span", {}, entry.content),
        el("small", {}, entry.hint),
      );
    fill(this.element, entries.map(option)).hidden = !entries.length;
    this.input.ariaExpanded = entries.length > 0;
    this.#highlight(at);
  }

  #highlight(at) {
    this.at = at;
    [...this.element.children].forEach((option, place) => (option.ariaSelected = place === at));
    this.input.setAttribute("aria-activedescendant", this.element.children[at]?.id ?? "");
    this.element.children[at]?.scrollIntoView({ block: "nearest" });
  }
}
