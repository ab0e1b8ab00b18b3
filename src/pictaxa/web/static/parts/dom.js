// Builds elements. Children are nodes or text and never markup, so no label or file name can become any.

export function el(tag, properties = {}, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), ...children);
}

/** Replaces an element's children. Arrays are flattened, and whatever is falsy is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const button = (text, onclick, className = "") => el("button", { type: "button", onclick, className }, text);

export const number = (value) => value.toLocaleString("en");

export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** Only certainty is 100%. */
export const percent = (share) => `${share < 1 ? Math.min(99, Math.round(100 * share)) : 100}%`;

export const fileName = (path) => path.split("/").at(-1);

export function meter(share, className = "") {
  const filled = el("span", { className });
  filled.style.width = `${100 * share}%`;
  return el("span", { className: "meter", ariaHidden: "true" }, filled);
}

/** What stands in the place of a view's content. */
export const message = (title, text, ...more) =>
  el("div", { className: "message" }, el("h2", {}, title), text && el("p", {}, text), more);

export const heading = (title, hint, ...controls) =>
  el("div", { className: "heading" }, el("div", {}, el("h1", {}, title), el("p", {}, hint)), controls);

/** Goes to a view at once, whereas a change of `location.hash` is noticed only later. */
export function go(name, argument) {
  const hash = argument === undefined ? `#${name}` : `#${name}/${encodeURIComponent(argument)}`;
  if (hash !== location.hash) history.pushState(null, "", hash);
  dispatchEvent(new Event("route"));
}

/** Opens a modal dialog, which is removed when it closes. A click beside it closes it. */
export function modal(className, ariaLabel, ...children) {
  const dialog = el("dialog", { className, ariaLabel }, children);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
