// What an unsure intent may mean, as buttons.

import { h } from "../dom.js";
import { targetName } from "../words.js";

/** Guesses are left out: a button that renames something unrelated is worse than none. */
export function choiceButtons(choices, onchoose) {
  const button = (target) =>
    h(
      "button",
      { type: "button", onclick: () => onchoose(targetName(target)) },
      h("code", target.symbol ?? target.path),
      target.symbol && [" ", h("span.muted", `in ${target.path}`)],
    );
  return choices.length > 0 && h("div.line.choices", h("span", "Did you mean"), choices.map(button));
}

/** The buttons say the same. */
export const withoutMatches = (text, choices) => (choices.length ? text.replace(/ Close matches: .*$/, "") : text);
