// A line that says what just happened.

const element = document.querySelector("#toast");
let timer;

export function toast(text, { failed = false } = {}) {
  element.textContent = text;
  element.className = failed ? "failed" : "";
  element.togglePopover(false); // showing it anew lifts it above a dialog
  element.togglePopover(true);
  clearTimeout(timer);
  timer = setTimeout(() => element.togglePopover(false), failed ? 10_000 : 3000);
}
