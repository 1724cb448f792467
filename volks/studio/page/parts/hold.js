// Why a run waits, what approving does, and the other ways on. An approval names its hold, so it fits no later one.

import { post } from "../api.js";
import { h } from "../dom.js";
import { choiceButtons, withoutMatches } from "./choices.js";
import { sideBySide } from "./proof.js";
import { acting, message, paged } from "./widgets.js";

const HOLDS = {
  breaking: [
    "This change breaks a public name",
    "Approving goes ahead, on a new branch. Code outside this repository that relies on the old form will break.",
  ],
  risky: ["This change is risky", "Approving makes the change as planned, on a new branch."],
  unsure: ["Volks needs to know what you mean"],
  refused: ["What you want to remove is still in use", "A deprecation keeps it working, and warns whoever uses it."],
  tests_lost: ["Tests were deleted or skipped", "Approving accepts that these tests no longer run."],
  tests_changed: ["Existing tests had to change", "Approving accepts the new expectations in place of the old ones."],
  review: ["The change is ready for your review", "Approving ends the run, and puts the change on a new branch."],
};

/** `actions` has `refresh()`, `showTab(name)`, and `reword()`, which gives the run up for a new request. */
export function holdPanel({ run_id: id, hold: { kind, reasons }, holds: number, report, ...run }, actions) {
  const choices = report?.choices ?? [];
  const needsWords = kind === "unsure" && Boolean(report?.needs_other_words);
  const canDeprecate =
    kind === "breaking" && run.stage === "assessment" && report?.refactorings.length > 0 && report.can_deprecate;
  const errors = h("div");
  const approve = (pressed, how) =>
    acting(pressed, errors, async () => {
      await post(`/runs/${id}/approve`, { hold: number, ...how });
      await actions.refresh();
    });
  const button = (selector, text, onclick) => h(selector, { type: "button", onclick }, text);
  const rewording = ({ currentTarget }) => acting(currentTarget, errors, actions.reword);
  const deprecating = ({ currentTarget }) => approve(currentTarget, { deprecate: true });

  const asked = { required: true, "aria-label": "Target", placeholder: "path/to/file.py::name", spellcheck: "false" };
  const target = kind === "unsure" && !needsWords ? h("input", asked) : null;
  const submit = h("button.primary", { unsure: "Plan again", refused: "Deprecate it instead" }[kind] ?? "Approve");
  function onsubmit(event) {
    event.preventDefault();
    approve(submit, { target: target?.value.trim(), deprecate: kind === "refused" });
  }
  function choose(name) {
    target.value = name;
    approve(submit, { target: name });
  }

  const [title, effect] = needsWords ? ["That will not work"] : HOLDS[kind];
  const reason = (text) => h("li", message(withoutMatches(text, choices)));
  const ways = [
    kind === "unsure" && button(needsWords ? "button.primary" : "button", "Change the words", rewording),
    run.has_diff && button("button", "Review", () => actions.showTab("diff")),
    canDeprecate && button("button", "Keep the old name too", deprecating),
    target,
    !needsWords && submit,
  ];
  return h(
    "form.notice.hold",
    { "data-tone": "warn", "aria-label": "Approval", onsubmit },
    h("h3", title),
    kind !== "review" && kind !== "tests_changed" && paged(reasons, reason, 4),
    target && choiceButtons(choices, choose),
    kind === "tests_changed" && sideBySide(run.tests.changed),
    h("div.split.ways", h("p", effect), h("div.line", ways)),
    errors,
  );
}
