// Asks for a label, with type-ahead over the vocabulary.

import { pictureOf } from "../api.js";
import { currentVocabulary, fold, labelNamed, matching, nameOf } from "../vocabulary.js";
import { el, modal } from "./dom.js";
import { Suggestions } from "./suggestions.js";

const SHOWN = 8;
const PICTURES = 4;
const recent = new Set();

/** Resolves to whatever `ready` passes to its `finish`, or to undefined if the user leaves. */
function ask(title, input, ready) {
  return new Promise((resolve) => {
    const form = el("form", {}, el("label", {}, title, input));
    const dialog = modal("picker", title, form);
    dialog.addEventListener("close", () => resolve());
    form.addEventListener("submit", (event) => event.preventDefault());
    ready(form, (result) => {
      resolve(result);
      dialog.close();
    });
  });
}

export function askName(title, value) {
  const input = el("input", { value, spellcheck: false, autocomplete: "off", required: true });
  return ask(title, input, (form, finish) => {
    input.select();
    form.append(el("p", {}, "Enter saves, and Esc cancels."));
    form.addEventListener("submit", () => finish(input.value));
  });
}

/**
 * Resolves to { name, isNew }. `first` are entries to offer before anything is typed, `allowed` narrows the labels,
 * and `adds` says whether the name may be new. Some of the `photos` are shown, since the dialog may hide them.
 */
export function pickLabel(title, { photos = [], first = [], allowed = () => true, adds = true } = {}) {
  const input = el("input", { placeholder: adds ? "Type a label, known or new" : "Type a label" });
  const entry = (label) => ({ name: label.name, content: nameOf(label.name), hint: label.parent });

  function entries() {
    const typed = input.value.trim();
    const labels = matching(typed);
    if (!typed) {
      const known = [...new Set([...[...recent].reverse().map(labelNamed).filter(Boolean), ...labels])];
      return [...first, ...known.filter(allowed).slice(0, SHOWN).map(entry)];
    }
    const added = { name: typed, isNew: true, content: `Add “${typed}”`, hint: "new label" };
    const exists = labels[0]?.keys.includes(fold(typed));
    return [...labels.filter(allowed).slice(0, SHOWN).map(entry), ...(adds && !exists ? [added] : [])];
  }

  return ask(title, input, (form, finish) => {
    const list = new Suggestions(input, (picked) => {
      recent.delete(picked.name);
      recent.add(picked.name);
      finish(picked);
    });
    const draw = () => list.show(entries(), input.value.trim() ? 0 : -1);
    const loaded = currentVocabulary().then(draw);
    const pictures = photos.slice(0, PICTURES).map((photo) => el("img", { src: pictureOf(photo), alt: "" }));
    form.prepend(el("div", { className: "pictures", hidden: !photos.length }, pictures));
    form.append(list.element);
    input.addEventListener("input", draw);
    form.addEventListener("submit", () => loaded.then(() => list.chosen && list.pick(list.chosen)));
    draw();
  });
}
