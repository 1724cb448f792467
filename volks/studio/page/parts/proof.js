// What proves a change, what of it never ran, and the tests that had to change.

import { h } from "../dom.js";
import { counted } from "../words.js";
import { marked } from "./marks.js";
import { card, paged, testName } from "./widgets.js";

const LEVELS = {
  proven: ["Proven", "good"],
  preserved: ["Behaviour preserved", "good"],
  unproven: ["Not proven", "warn"],
};

/** How sure a change is, as [words, tone]. A run of an earlier release has no level. */
export function sureness(level, verified) {
  if (level) return LEVELS[level];
  return verified ? ["Verified by tests", "good"] : ["Not verified by tests", "warn"];
}

export function unrunSentence({ unrun }) {
  const lines = unrun.reduce((sum, code) => sum + code.lines.length, 0);
  return lines > 0 && `${counted(lines, "changed line")} ${lines === 1 ? "was" : "were"} never run.`;
}

export function provingTests({ tests }, size) {
  const result = (tone, text) => h("span.result-mark", { "data-tone": tone }, text);
  const row = (name) =>
    h(
      "li.split.proving",
      testName(name),
      h("span.line", result("bad", "Fails before"), result("good", "Passes after")),
    );
  return tests.length > 0 && paged(tests, row, size);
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

function version(title, kind, text, other) {
  const [ours, theirs] = [text, other].map((each) => each.trimEnd().split("\n"));
  const [shared, aligned] = [new Set(theirs), ours.length === theirs.length];
  const row = (line, at) =>
    shared.has(line) ? h("div", line || " ") : h(`div.${kind}`, marked(line, aligned ? theirs[at] : undefined));
  return h("figure.version", h("figcaption", title), h("div.lines", { tabindex: 0 }, ours.map(row)));
}

export function sideBySide(edits) {
  const others = (tests) => tests.length > 0 && ` and ${counted(tests.length, "other test")}`;
  const row = ({ tests: [first = "", ...more], path, old, new: now }) =>
    h(
      "li.expectation",
      h("p", testName(first), others(more), !first.includes(path) && h("span.muted", ` in ${path}`)),
      h("div.pair", version("Expected before", "removed", old, now), version("Expected now", "added", now, old)),
    );
  return paged(edits, row, 3);
}
