// The labels, kept in the browser so that type-ahead never waits.

import { get } from "./api.js";
import { el } from "./parts/dom.js";
import { status } from "./status.js";

export let vocabulary = { labels: [], synonyms: {}, oneOf: true, changeable: true };
let byName = new Map();
let genera = new Set();
let loading;
let loadedFor;

export const fold = (text) =>
  text
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .replace(/[\s_]+/g, " ")
    .trim()
    .toLowerCase();

export function forgetVocabulary() {
  loading = undefined;
}

export function currentVocabulary() {
  if (loadedFor !== status.stamp) forgetVocabulary();
  loadedFor = status.stamp;
  loading ??= get("labels").then(adopt, (error) => {
    forgetVocabulary();
    throw error;
  });
  return loading;
}

function adopt(fresh) {
  vocabulary = fresh;
  byName = new Map(fresh.labels.map((label) => [label.name, label]));
  for (const label of fresh.labels) {
    label.depth = label.parent === null ? 0 : byName.get(label.parent).depth + 1;
    if (label.depth) byName.get(label.parent).isBranch = true;
    label.keys = [fold(label.name)];
  }
  for (const [synonym, name] of Object.entries(fresh.synonyms)) byName.get(name).keys.push(fold(synonym));
  genera = new Set(fresh.labels.filter(isSpecies).map((label) => label.parent));
  return fresh;
}

const isSpecies = (label) => /^\p{Lu}\S+ \p{Ll}/u.test(label.name) && label.name.startsWith(`${label.parent} `);

export const labelNamed = (name) => byName.get(name);

/** The label and all above it. */
export const lineOf = (name) => (name ? [name, ...lineOf(byName.get(name)?.parent)] : []);

/** A label's name, in italics if it is a scientific one. Where room is short, the style sheet abbreviates its genus. */
export function nameOf(name) {
  const label = byName.get(name);
  if (!label || !isSpecies(label)) return el(genera.has(name) ? "i" : "span", {}, name);
  return el(
    "i",
    {},
    name[0],
    el("span", { className: "genus" }, label.parent.slice(1)),
    name.slice(label.parent.length),
  );
}

export const namesOf = (names) => names.flatMap((name, at) => (at ? [", ", nameOf(name)] : [nameOf(name)]));

/** The labels that `text` may mean, best first: `q il` finds Quercus ilex, and `que` the species before the genus. */
export function matching(text) {
  const typed = fold(text);
  const words = typed.split(" ");
  const closeness = (key) => {
    if (key === typed) return 4;
    if (key.startsWith(typed)) return 3;
    if (!words.every((word) => key.includes(word))) return 0;
    return words.every((word) => ` ${key}`.includes(` ${word}`)) ? 2 : Number(key.includes(typed));
  };
  return vocabulary.labels
    .map((label) => ({ label, closeness: Math.max(...label.keys.map(closeness)) }))
    .filter((match) => match.closeness)
    .sort((a, b) => b.closeness - a.closeness || Boolean(a.label.isBranch) - Boolean(b.label.isBranch))
    .map((match) => match.label);
}
