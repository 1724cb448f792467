// What proves a change, what of it never ran, and the tests that had to change.

import { h } from "../dom.js";
import { counted } from "../words.js";
import { card, paged } from "./widgets.js";

export function proofSentence({ reason, unrun }) {
  const lines = unrun.reduce((sum, code) => sum + code.lines.length, 0);
  return lines ? `${reason} ${counted(lines, "changed line")} ${lines === 1 ? "was" : "were"} never run.` : reason;
}

/** Such as `3, 7-9`. */
function spans(lines) {
  const ends = lines.filter((line, at) => lines[at + 1] !== line + 1);
  const starts = lines.filter((line, at) => lines[at - 1] !== line - 1);
  return starts.map((first, at) => (first === ends[at] ? first : `${first}-${ends[at]}`)).join(", ");
}

export function unrunCode({ unrun }) {
  const row = ({ path, lines }) => h("li", h("code", path), ` ${spans(lines)}`);
  return unrun.length > 0 && card("Changed lines that no test ran", null, paged(unrun, row, 8));
}

export function sideBySide(edits) {
  const version = (title, text) => h("div", h("p.muted", title), h("pre.output", { tabindex: 0 }, text));
  const row = (edit) =>
    h("li", h("code", edit.path), h("div.pair", version("At the base", edit.old), version("On the branch", edit.new)));
  return paged(edits, row, 3);
}
