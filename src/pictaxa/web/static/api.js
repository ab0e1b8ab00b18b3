// Talks to the server. Every address is relative, since the page's own path is its key.

export const STOPPED =
  "pictaxa has stopped. Every answer that was shown as saved is safe. " +
  "To go on, run pictaxa review again and open its new address.";

/** A failure whose message is meant for the user. */
export class Refusal extends Error {}

async function request(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => null);
  if (!response || response.status === 403) throw new Refusal(STOPPED);
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Refusal(error ?? `pictaxa could not do that (error ${response.status}). Its terminal may say why.`);
}

export const get = async (path) => (await request(path)).json();

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body), priority: "high" })).json();
}

export async function download(file, name) {
  const href = URL.createObjectURL(await (await request(`downloads/${file}`)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const pictureOf = (photo, size = "small") =>
  photo.id ? `api/photos/${photo.id}/${size}.jpg` : `api/examples/${photo.example}.jpg`;
