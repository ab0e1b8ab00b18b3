// The query box and its results, which come a page at a time as the user scrolls.

import { post } from "../api.js";
import { complete } from "../parts/completion.js";
import { button, count, el, fileName, fill, go, message, meter, percent } from "../parts/dom.js";
import { Grid } from "../parts/grid.js";
import { pickLabel } from "../parts/picker.js";
import { toast } from "../parts/toast.js";
import { each, saidOf, save } from "../saving.js";
import { currentVocabulary, namesOf, vocabulary } from "../vocabulary.js";
import { moreLike, showPhoto } from "./photo.js";

const UNLEARNABLE = "Marks weigh a query's conditions against each other. Add another, with “and” or “or”.";

export class Search {
  marks = new Map();
  actions = [
    { key: "g", label: "Good", run: () => this.mark("good"), help: "Mark as a good result" },
    { key: "b", label: "Bad", run: () => this.mark("bad"), help: "Mark as a bad result" },
    { key: "r", label: "Learn from marks", run: () => this.learn(), help: "Learn the query's weights from the marks" },
    { key: "w", label: "Why?", run: () => this.explain(), help: "Show why each result matched" },
    { key: "m", label: "More like this", run: () => moreLike(this.grid.current) },
    { key: "l", label: "Label…", run: () => this.label() },
    { key: "Enter", run: () => this.open(), help: "Open the photo" },
  ];

  constructor() {
    this.input = el("input", { ariaLabel: "Query", placeholder: 'A label, a place, a year, or words in text("…")' });
    this.note = el("div", { className: "outcome", role: "status" });
    this.grid = new Grid({ label: "Results", describe: (photo) => this.describe(photo), open: () => this.open() });
    const onsubmit = (event) => {
      event.preventDefault();
      this.asked = undefined;
      go("search", this.input.value);
    };
    const field = el("div", { className: "field" }, this.input, complete(this.input));
    const form = el("form", { role: "search", onsubmit }, field, el("button", { className: "primary" }, "Search"));
    this.input.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.defaultPrevented) this.input.blur();
    });
    this.grid.element.addEventListener("scroll", () => this.more(), { passive: true });
    this.element = el("section", {}, form, this.note, this.grid.element);
  }

  async enter(query) {
    if (!query) {
      this.focusQuery();
      await currentVocabulary();
      if (!this.asked) this.grid.show([], this.examples());
    } else if (query !== this.asked?.query) {
      this.input.value = query;
      this.marks.clear();
      await this.run({ query });
    }
  }

  focusQuery() {
    this.input.focus();
    this.input.select();
  }

  move(event) {
    return this.grid.move(event);
  }

  examples() {
    const leaves = vocabulary.labels.filter((label) => !label.isBranch);
    const [first, second] = leaves.map((label) => label.query);
    const queries = [first, second && `${first} or ${second}`, first && `year >= 2020 and not ${first}`, "month = 5"];
    const examples = queries.filter(Boolean).map((query) => button(el("code", {}, query), () => go("search", query)));
    const text =
      "Combine labels, places and facts with “and”, “or” and “not”. Or open a photo, and ask for more like it.";
    return message("Search by logic", text, el("div", { className: "bar" }, examples));
  }

  async run(asked) {
    Object.assign(this, { asked, found: undefined });
    fill(this.note, "Searching…");
    this.input.ariaInvalid = null;
    const [found] = await Promise.all([post("search", asked), currentVocabulary()]).catch((error) => [
      { fault: error.message },
    ]);
    if (asked !== this.asked) return;
    if (found.fault) return this.fault(found, asked.query);
    this.found = found;
    const learned = found.learned && [" with the weights ", el("code", { id: "learned" }, found.learned)];
    fill(this.note, el("b", {}, count(found.total, "photo")), learned);
    this.grid.show(found.photos, message("No photo matches", "Try fewer conditions."));
    this.grid.focus();
  }

  fault({ fault, position }, query) {
    const letters = [...query];
    const marked = position !== undefined && [
      letters.slice(0, position).join(""),
      el("mark", {}, letters[position] ?? " "),
      letters.slice(position + 1).join(""),
    ];
    fill(this.note, el("div", { className: "fault" }, marked && el("code", {}, marked), el("p", {}, fault)));
    this.grid.show([]);
    this.input.ariaInvalid = "true";
    this.input.focus();
    if (marked) this.input.setSelectionRange(marked[0].length, marked[0].length);
  }

  async more() {
    const { asked, found, grid } = this;
    const { scrollTop, scrollHeight, clientHeight } = grid.element;
    if (!found || found.coming || grid.photos.length >= found.total || scrollTop + 2 * clientHeight < scrollHeight)
      return;
    found.coming = true;
    const { photos = [] } = await post("search", { ...asked, start: grid.photos.length }).finally(
      () => (found.coming = false),
    );
    if (found === this.found) grid.add(photos);
  }

  describe({ id, path, given, score, reasons }) {
    const mark = this.marks.get(id);
    const reason = ({ condition, value, effect }) =>
      el(
        "div",
        {
          className: "reason",
          title: `${condition} ${effect < 0 ? "lowers" : "raises"} the score by up to ${percent(Math.abs(effect))}`,
        },
        el("span", {}, condition),
        el("b", {}, percent(value)),
        meter(value, effect < 0 ? "against" : ""),
      );
    const name = given.length ? el("span", { className: "strong" }, namesOf(given)) : el("span", {}, fileName(path));
    return {
      caption: [name, el("b", {}, percent(score)), this.explaining && reasons.map(reason)],
      ...(mark && { state: mark, badge: mark === "good" ? "Good" : "Bad" }),
    };
  }

  mark(mark) {
    const photos = this.grid.targets;
    const withdraw = photos.every((photo) => this.marks.get(photo.id) === mark);
    for (const { id } of photos) withdraw ? this.marks.delete(id) : this.marks.set(id, mark);
    this.grid.select([]);
    this.grid.redraw(photos);
    this.grid.moveTo(this.grid.at + 1);
  }

  learn() {
    const marked = (mark) => [...this.marks.keys()].filter((id) => this.marks.get(id) === mark);
    if (!this.found || !this.marks.size) return toast("First mark some results as good or bad.");
    if (!this.found.learnable) return toast(UNLEARNABLE, { failed: true });
    return this.run({ query: this.asked.query, good: marked("good"), bad: marked("bad") });
  }

  explain() {
    this.explaining = !this.explaining;
    this.grid.redraw();
  }

  open() {
    showPhoto(this.grid, (photo, picked) => this.give([photo], picked));
  }

  async label() {
    const photos = this.grid.targets;
    const picked = photos.length && (await pickLabel(`Label ${count(photos.length, "photo")}`, { photos }));
    if (picked) await this.give(photos, picked);
  }

  async give(photos, { name, isNew }) {
    const before = photos.map((photo) => photo.given);
    const show = (given) => {
      photos.forEach((photo, at) => (photo.given = given(at)));
      this.grid.redraw(photos);
    };
    const body = { said: saidOf(photos, () => each([name], true)), new: Boolean(isNew) };
    await save("answers", body, `${count(photos.length, "photo")} labelled ${name}`, () => show((at) => before[at]));
    this.grid.select([]);
    show((at) => (vocabulary.isList ? [name] : [...new Set([...before[at], name])]));
  }
}
