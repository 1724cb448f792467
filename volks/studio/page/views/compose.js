// Type an intent, see its impact, run it.

import { get, post } from "../api.js";
import { fill, h, slot } from "../dom.js";
import { openDraft, retireDraft, saveDraft } from "../draft.js";
import { obstacleNotices } from "../parts/obstacles.js";
import { optionFields } from "../parts/options.js";
import { planEditor } from "../parts/plan-editor.js";
import { impactReport } from "../parts/report.js";
import { acting, empty, message, notice, spinner } from "../parts/widgets.js";

const PATTERNS = [
  "Rename OLD_NAME to NEW_NAME",
  "Move NAME to PATH",
  "Deprecate OLD_NAME in favour of NEW_NAME",
  "Write a spec for FEATURE",
];
const NO_OBSTACLES = { lacks_agent: false, uncommitted: [] };
// These options say where to work, so they make sense only with the words for which they were chosen.
const NO_SCOPE = { target: null, each: null, plan: null };

function outcome({ report, answer, refusal, is_exact: isExact }, actions) {
  if (answer) return notice("good", "Answer", h("p.text", answer));
  if (refusal) return notice("warn", "That will not work", h("p.text", message(refusal)));
  // An edited plan would hand an exact change to an agent.
  return impactReport(report, { actions: isExact ? { ...actions, onplan: null } : actions });
}

/** The first of the intent's words that `why` names, or else its last word. As [start, end]. */
function wordAtFault(intent, why) {
  const words = [...intent.matchAll(/\S+/g)];
  const named = why.split(" ").find((word) => word.length > 3 && words.slice(1).some(([own]) => own === word));
  const word = words.findLast(([own]) => own === named) ?? words.at(-1);
  return word ? [word.index, word.index + word[0].length] : [0, 0];
}

function welcome(intent) {
  function use(pattern) {
    intent.value = pattern;
    intent.dispatchEvent(new Event("input", { bubbles: true }));
    const blank = pattern.match(/[A-Z_]{4,}/);
    intent.focus();
    intent.setSelectionRange(blank.index, blank.index + blank[0].length);
  }
  const patterns = PATTERNS.map((pattern) => h("button", { onclick: () => use(pattern) }, pattern));
  const advice = "You see what it reaches before anything runs. Exact changes such as these often need no model:";
  return empty("Describe a bug, a feature or a refactoring", advice, h("div.line", patterns));
}

export async function composeView({ signal }) {
  const [setup, draft] = [await get("/setup"), openDraft()];
  const picker = h(
    "select",
    { name: "repository", "aria-label": "Repository" },
    setup.repositories.map((name) => h("option", { value: name, selected: name === draft.repository }, name)),
  );
  const intent = h("textarea", {
    id: "intent",
    rows: 2,
    required: true,
    "data-first": true,
    maxlength: 100000,
    placeholder: "Rename calc_total in shop/pricing.py to order_total",
  });
  const [options, editor] = [optionFields(update), planEditor(update)];
  const look = h("button.primary", { title: "Ctrl+Enter" }, "See the impact");
  const run = h("button", { type: "button" });
  const agentless = h("span.muted", "No model or coding agent is set");
  const setAside = slot("div.line.chips", scopeOffer);
  const actions = h("div.toolbar", h("div.line", picker, options.toggle, agentless), h("div.line", look, run));
  const [errors, result] = [h("div"), h("div.result", welcome(intent))];
  const cautions = slot("div.stack", (found) => obstacleNotices(found, () => set({ include_uncommitted: true })));
  cautions.ariaLive = "polite";
  const composer = h("div.card.composer", intent, options.panel, options.chips, setAside, actions);
  const form = h("form.stack", composer, errors, cautions, editor);

  const request = () => ({ intent: intent.value, repository: picker.value, ...options.read(), plan: editor.plan });
  function question() {
    const { intent, repository, target, each, plan, deprecate } = request();
    return JSON.stringify({ intent, repository, target, each, plan, deprecate });
  }

  let chosenFor, dropped;
  /** The last answers, each with the question that it answers. */
  let impact, checked;

  function obstacles() {
    const found = checked?.question === question() ? checked.obstacles : NO_OBSTACLES;
    const { include_uncommitted: included, plan_only: planOnly } = options.read();
    return { lacks_agent: found.lacks_agent && !planOnly, uncommitted: included ? [] : found.uncommitted };
  }
  const isObstructed = () => obstacles().lacks_agent || obstacles().uncommitted.length > 0;

  function update() {
    saveDraft(request());
    const fresh = impact?.question === question();
    const ready = fresh && impact.report.plan.total_tasks > 0 && !isObstructed();
    result.classList.toggle("outdated", Boolean(impact) && !fresh);
    look.classList.toggle("primary", !ready);
    run.classList.toggle("primary", ready);
    fill(run, isObstructed() ? "Run it anyway" : "Run it");
    agentless.hidden = !setup.without_agent.includes(picker.value);
    cautions.show(obstacles());
    setAside.show(dropped);
  }

  function write(values) {
    options.write(values);
    if ("plan" in values) editor.open(values.plan);
  }

  function adoptScope() {
    chosenFor = { intent: intent.value.trim(), repository: picker.value };
  }

  function set(values) {
    write(values);
    adoptScope();
    dropped = null;
    update();
  }

  /** Words that are only added keep the scope. */
  function dropStaleScope() {
    if (picker.value === chosenFor.repository && intent.value.includes(chosenFor.intent)) return;
    const { target, each, plan } = request();
    if (target || each || plan) dropped = { target, each, plan, chosenFor };
    // A target is offered to the next request alone. A plan took work to write, so its offer stays.
    else if (dropped?.chosenFor !== chosenFor && !dropped?.plan) dropped = null;
    write(NO_SCOPE);
  }

  function scopeOffer(scope) {
    if (!scope) return null;
    const name = scope.plan ? "Your plan" : ["The target ", h("code", scope.target ?? scope.each)];
    return [
      h("span.muted", name, " was for another request, and no longer applies."),
      h("button.small", { type: "button", onclick: () => set(scope) }, "Use it here"),
    ];
  }

  function lookAgain(values) {
    set(values);
    look.focus();
    form.requestSubmit();
  }

  const reportActions = {
    ontarget: (target) => lookAgain({ target }),
    ondeprecate: (deprecate) => lookAgain({ deprecate }),
    onreword(why) {
      intent.focus();
      intent.setSelectionRange(...wordAtFault(intent.value, why));
    },
    onplan(plan) {
      set({ plan: editor.plan ?? plan });
      editor.querySelector("textarea").focus();
    },
  };

  async function analyze() {
    const asked = question();
    adoptScope();
    impact = null;
    update();
    fill(result, spinner("Working out the impact. The first time, the repository is indexed."));
    try {
      checked = impact = { ...(await post("/impact", JSON.parse(asked))), question: asked };
    } finally {
      fill(result, impact && outcome(impact, { ...reportActions, deprecates: JSON.parse(asked).deprecate }));
      update();
    }
  }

  async function start() {
    const [asked, sent] = [question(), request()];
    if (checked?.question !== asked) {
      checked = { obstacles: await post("/obstacles", JSON.parse(asked)), question: asked };
      update();
      if (isObstructed()) return;
    }
    const { run_id: id } = await post("/runs", sent);
    if (signal.aborted) return;
    retireDraft(sent);
    location.hash = `#/runs/${id}`;
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    acting(look, errors, analyze);
  });
  form.addEventListener("input", ({ target }) => {
    if (target === intent || target === picker) dropStaleScope();
    else adoptScope();
    update();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  run.addEventListener("click", () => form.reportValidity() && acting(run, errors, start));

  intent.value = draft.intent;
  set(draft);
  return h("div.stack", h("h1", h("label", { for: "intent" }, "What should change?")), form, result);
}
