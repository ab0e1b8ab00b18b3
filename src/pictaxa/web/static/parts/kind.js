// The choice between one label for each photo and any number.

import { save } from "../saving.js";
import { status } from "../status.js";
import { vocabulary } from "../vocabulary.js";
import { button, el } from "./dom.js";

export function kindSwitch() {
  const choice = (oneOf, text, title) => {
    const choose = () => save("labels/kind", { one_of: oneOf }, `a photo has ${text.toLowerCase()}`);
    return Object.assign(button(text, choose), { ariaPressed: vocabulary.oneOf === oneOf, title });
  };
  return (
    vocabulary.changeable &&
    !status.extending &&
    el(
      "div",
      { className: "switch", role: "group", ariaLabel: "A photo has" },
      el("span", {}, "A photo has"),
      choice(true, "One label", "As with species: naming one rules out the others"),
      choice(false, "Any number", "As with keywords: each label stands by itself"),
    )
  );
}
