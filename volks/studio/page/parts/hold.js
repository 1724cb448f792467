// Why a run waits, and the way on. The approval names this hold, so it cannot apply to one that came later.

import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { targetName } from "../words.js";
import { sideBySide } from "./proof.js";
import { acting, paged, prose } from "./widgets.js";

const MOST_SUGGESTIONS = 5;
const HOLDS = {
  breaking: "This change breaks a public name",
  risky: "This change is risky",
  unsure: "Volks needs to know what you mean",
  refused: "What you want to remove is still in use",
  tests_lost: "Tests were deleted or skipped",
  tests_changed: "Existing tests had to change",
  review: "The change is ready for your review",
};

/** Buttons that put the places in question, or else the likeliest, into the target field. */
function suggestions(id, target) {
  const list = h("div.line.suggestions");
  function use(name) {
    target.value = name;
    target.focus();
  }
  const offer = (name) => h("button.small", { type: "button", onclick: () => use(name) }, h("code", name));
  function show({ report }) {
    const likely = report?.candidates.map(targetName) ?? [];
    const named = likely.filter((name) => report.unsure?.includes(name));
    fill(list, (named.length ? named : likely).slice(0, MOST_SUGGESTIONS).map(offer));
  }
  // The field works without them, and the run's own polling reports a Studio that does not answer.
  get(`/runs/${id}`).then(show, () => list.remove());
  return list;
}

export function holdPanel(id, { kind, reasons, number, stage, edits }, refresh) {
  const errors = h("div");
  const asked = { required: true, "aria-label": "Target", placeholder: "path/to/file.py::name", spellcheck: "false" };
  const target = kind === "unsure" ? h("input", asked) : null;
  const button = h("button.primary", { unsure: "Plan again", refused: "Deprecate it instead" }[kind] ?? "Approve");
  const approve = (pressed, deprecate) =>
    acting(pressed, errors, async () => {
      await post(`/runs/${id}/approve`, { hold: number, target: target?.value.trim(), deprecate });
      await refresh();
    });

  function onsubmit(event) {
    event.preventDefault();
    approve(button, kind === "refused");
  }

  const keep = { type: "button", onclick: (event) => approve(event.currentTarget, true) };
  const gentler = kind === "breaking" && stage === "assessment" && h("button", keep, "Plan it as a deprecation");
  const why = h(
    "div",
    h("h3", HOLDS[kind]),
    paged(reasons, (reason) => h("li", prose(reason)), 4),
  );
  return h(
    "form.notice.hold",
    { "data-tone": "warn", "aria-label": "Approval", onsubmit },
    h("div.split", why, h("div.line", target, gentler, button)),
    target && suggestions(id, target),
    kind === "tests_changed" && sideBySide(edits),
    errors,
  );
}
