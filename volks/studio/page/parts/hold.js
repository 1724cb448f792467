// Why a run waits, and the way on. The approval names this hold, so it cannot apply to one that came later.

import { post } from "../api.js";
import { h } from "../dom.js";
import { acting, paged, prose } from "./widgets.js";

const HOLDS = {
  breaking: "This change breaks a public name",
  risky: "This change is risky",
  unsure: "Volks needs to know what you mean",
  refused: "What you want to remove is still in use",
  tests_lost: "Tests were deleted or skipped",
  review: "The change is ready for your review",
};

export function holdPanel(id, { kind, reasons, number, stage }, refresh) {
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
    errors,
  );
}
