// The server's state, which is asked for again and again. `status` is always the latest.

import { get } from "./api.js";

export let status = {};
const listeners = [];
let timer;
let asked = 0;

export const onStatus = (listener) => listeners.push(listener);

export async function refresh() {
  clearTimeout(timer);
  const turn = ++asked;
  const before = status;
  const latest = await get("status").catch(() => ({ ...before, stopped: true }));
  if (turn !== asked) return;
  status = latest;
  const busy = !status.stopped && (status.indexing || status.learning);
  timer = setTimeout(refresh, document.hidden ? 5000 : busy ? 250 : 1500);
  if (JSON.stringify(status) !== JSON.stringify(before)) listeners.forEach((listener) => listener(before));
}

document.addEventListener("visibilitychange", refresh);
