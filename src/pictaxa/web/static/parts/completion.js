// Completes the word before the caret in the query box: a label, a function, a fact or a keyword.

import { get } from "../api.js";
import { currentVocabulary, matching, nameOf } from "../vocabulary.js";
import { Suggestions } from "./suggestions.js";

const SHOWN = 8;
const TOKENS = /"(?:\\.|[^"\\])*"|"(?:\\.|[^"\\])*$|[^\s()",^<>=!]+/g;

/** The unfinished word or quotation that ends the text, unless it is a value or an argument. */
function lastWord(text) {
  const last = [...text.matchAll(TOKENS)].at(-1);
  if (!last || last.index + last[0].length < text.length || /^".*"$/s.test(last[0])) return undefined;
  const before = text.slice(0, last.index);
  return /([<>=^,]|(like|near|gps|text)\()\s*$/i.test(before)
    ? undefined
    : { before, typed: last[0].replace(/^"/, "") };
}

export function complete(input) {
  let words = { keywords: [], functions: {}, facts: [] };
  const word = () => lastWord(input.value.slice(0, input.selectionStart));
  const list = new Suggestions(input, ({ text, inside = 0 }) => {
    input.setRangeText(text, word().before.length, input.selectionStart, "end");
    input.setSelectionRange(input.selectionStart - inside, input.selectionStart - inside);
    list.show([]);
  });

  function entries(typed) {
    const starting = (names) => names.filter((name) => name.startsWith(typed.toLowerCase()));
    const call = (name) =>
      /near|gps/.test(name) ? { text: `${name}()`, inside: 1 } : { text: `${name}("")`, inside: 2 };
    return [
      ...starting(words.keywords).map((name) => ({ text: `${name} `, content: name })),
      ...matching(typed)
        .slice(0, SHOWN)
        .map(({ name, query }) => ({ text: `${query} `, content: nameOf(name), hint: "label" })),
      ...starting(Object.keys(words.functions)).map((name) => ({
        ...call(name),
        content: name,
        hint: words.functions[name],
      })),
      ...starting(words.facts).map((name) => ({ text: `${name} = `, content: name, hint: "fact" })),
    ];
  }

  input.addEventListener(
    "focus",
    async () => ([words] = await Promise.all([get("search/words"), currentVocabulary()])),
  );
  input.addEventListener("input", () => list.show(word()?.typed ? entries(word().typed) : []));
  for (const type of ["blur", "click"]) input.addEventListener(type, () => list.show([]));
  input.addEventListener("keydown", (event) => {
    const { key, shiftKey } = event;
    const picked = key === "Tab" && !shiftKey ? (list.chosen ?? list.entries[0]) : key === "Enter" && list.chosen;
    if (picked || (key === "Escape" && list.entries.length)) event.preventDefault();
    if (picked) list.pick(picked);
    else if (["Enter", "Escape", "ArrowLeft", "ArrowRight", "Home", "End"].includes(key)) list.show([]);
  });
  list.show([]);
  return list.element;
}
