// Type an intent, see its impact, run it.

import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { draft, saveDraft } from "../draft.js";
import { impactReport } from "../parts/report.js";
import { acting, empty, notice, spinner } from "../parts/widgets.js";

const RUN_OPTIONS = {
  allow_breaking: "Allow breaking changes without asking",
  review: "Hold the finished change for my review",
  full_tests: "Run all tests",
  require_proof: "Fail unless a test proves the change",
  include_uncommitted: "Include my uncommitted changes",
  plan_only: "Stop at the plan",
};
const PATTERNS = [
  "Rename OLD_NAME to NEW_NAME",
  "Move NAME to PATH",
  "Deprecate OLD_NAME in favour of NEW_NAME",
  "Write a spec for FEATURE",
];

const checkbox = (name, label) => h("label.check", h("input", { type: "checkbox", name }), label);

function fields(repositories) {
  const picker = h(
    "select",
    { name: "repository", "aria-label": "Repository" },
    repositories.map((name) => h("option", { value: name, selected: name === draft().repository }, name)),
  );
  const options = h(
    "div.options",
    { id: "options", hidden: true },
    h(
      "label.field",
      "Target",
      h("input", { name: "target", placeholder: "path/to/file.py::name", spellcheck: "false" }),
    ),
    checkbox("deprecate", "Keep the old name, with a warning"),
    Object.entries(RUN_OPTIONS).map(([name, label]) => checkbox(name, label)),
  );
  const toggle = h("button.quiet", { type: "button", "aria-expanded": "false", "aria-controls": "options" }, "Options");
  const showOptions = (shown) => {
    options.hidden = !shown;
    toggle.ariaExpanded = String(shown);
  };
  toggle.addEventListener("click", () => showOptions(options.hidden));
  return { picker, options, toggle, showOptions };
}

function outcome({ report, answer, refusal }, ontarget) {
  if (answer) return notice("good", "Answer", h("p.text", answer));
  if (refusal) return notice("warn", "Volks would not do this", h("p.text", refusal));
  return impactReport(report, ontarget);
}

export async function composeView({ signal }) {
  const { picker, options, toggle, showOptions } = fields((await get("/setup")).repositories);
  const intent = h("textarea", {
    id: "intent",
    rows: 2,
    required: true,
    "data-first": true,
    maxlength: 100000,
    placeholder: "Rename calc_total in shop/pricing.py to order_total",
  });
  const look = h("button.primary", { title: "Ctrl+Enter" }, "See the impact");
  const run = h("button", { type: "button" }, "Run it");
  const actions = h("div.toolbar", h("div.line", picker, toggle), h("div.line", look, run));
  const form = h("form.card.composer", intent, options, actions);
  const [errors, result] = [h("div"), h("div.result")];

  const question = () => ({
    intent: intent.value,
    repository: picker.value,
    target: form.elements.target.value.trim() || null,
    deprecate: form.elements.deprecate.checked,
  });

  /** A report is dimmed once the form no longer asks what it answers. */
  let answered, runnable;
  function markFreshness() {
    const fresh = answered === JSON.stringify(question());
    result.classList.toggle("outdated", Boolean(answered) && !fresh);
    look.classList.toggle("primary", !(fresh && runnable));
    run.classList.toggle("primary", fresh && runnable);
  }

  async function analyze() {
    const asked = question();
    answered = null;
    markFreshness();
    fill(result, spinner("Working out the impact. The first time, the repository is indexed."));
    try {
      const impact = await post("/impact", asked);
      fill(result, outcome(impact, retarget));
      answered = JSON.stringify(asked);
      runnable = impact.report.plan.total_tasks > 0;
    } finally {
      if (!answered) fill(result);
      markFreshness();
    }
  }

  function retarget(name) {
    form.elements.target.value = name;
    showOptions(true);
    look.focus();
    form.requestSubmit();
  }

  async function start() {
    const chosen = Object.fromEntries(Object.keys(RUN_OPTIONS).map((name) => [name, form.elements[name].checked]));
    const { run_id: id } = await post("/runs", { ...question(), ...chosen });
    saveDraft("", picker.value);
    if (!signal.aborted) location.hash = `#/runs/${id}`;
  }

  function usePattern(pattern) {
    intent.value = pattern;
    const blank = pattern.match(/[A-Z_]{4,}/);
    intent.focus();
    intent.setSelectionRange(blank.index, blank.index + blank[0].length);
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    acting(look, errors, analyze);
  });
  form.addEventListener("input", () => {
    saveDraft(intent.value, picker.value);
    markFreshness();
  });
  intent.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  run.addEventListener("click", () => form.reportValidity() && acting(run, errors, start));

  intent.value = draft().intent;
  const patterns = PATTERNS.map((pattern) => h("button", { onclick: () => usePattern(pattern) }, pattern));
  const advice = "See which files, tests and callers a change reaches. These kinds need no model:";
  fill(result, empty("Look before you change", advice, h("div.line", patterns)));
  return h("div.stack", h("h1", h("label", { for: "intent" }, "What should change?")), form, errors, result);
}
