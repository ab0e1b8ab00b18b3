// Writes go to the server one after another, and only then count as saved. Each tab undoes its own.

import { post } from "./api.js";
import { count } from "./parts/dom.js";
import { toast } from "./parts/toast.js";
import { refresh, status } from "./status.js";
import { forgetVocabulary } from "./vocabulary.js";

const MOST_UNDONE = 200;
const STORE = `undo ${location.pathname}`;
const done = JSON.parse(sessionStorage.getItem(STORE) ?? "[]");
let last = Promise.resolve();
let unsaved = 0;

async function inTurn(write) {
  unsaved += 1;
  last = last.then(write, write);
  try {
    return await last;
  } finally {
    unsaved -= 1;
    sessionStorage.setItem(STORE, JSON.stringify(done.slice(-MOST_UNDONE)));
    forgetVocabulary();
    refresh();
  }
}

/** `restore` puts the view back as it was, if this is undone. */
export const save = (path, body, text, restore) =>
  inTurn(async () => {
    const reply = await post(path, body);
    done.push({ change: reply.change, text, restore });
    toast(`Saved: ${text}`);
    return reply;
  });

export const undo = () =>
  inTurn(async () => {
    if (!done.length) return toast("There is nothing to undo.");
    if (status.unreachable) return toast(status.unreachable, { failed: true });
    const { change, text, restore } = done.pop();
    const { kept } = await post("undo", { change });
    toast(`Undone: ${text}${kept ? `, except for ${count(kept, "photo")} answered again since` : ""}`);
    restore?.();
  });

/** The `said` of a request, from what is said of each photo. */
export const saidOf = (photos, said) => Object.fromEntries(photos.map((photo) => [photo.id, said(photo)]));

export const each = (names, present) => Object.fromEntries(names.map((name) => [name, present]));

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
