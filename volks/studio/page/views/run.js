// One run, live. A tab is a function of the run's id and the view's signal that returns an element with
// show(run, titles), where `titles` are those of related runs.

import { get, poll, post } from "../api.js";
import { fill, h, slot } from "../dom.js";
import { saveDraft, saveReview } from "../draft.js";
import { diffTab } from "../parts/diff.js";
import { holdPanel } from "../parts/hold.js";
import { inputsTab } from "../parts/inputs.js";
import { outcomePanel } from "../parts/outcome.js";
import { progressTab } from "../parts/progress.js";
import { relatedRuns } from "../parts/related.js";
import { impactReport } from "../parts/report.js";
import { testsTab } from "../parts/tests.js";
import { acting, empty, problem, statusPill, tabList, warnings } from "../parts/widgets.js";
import { headline, isLanding, isOpen, sentence, spent, titleOf, when } from "../words.js";

const TABS = { progress: progressTab, impact: impactTab, diff: diffTab, tests: testsTab, inputs: inputsTab };
const repositoryOf = (repo) => repo.split("/").at(-1);

/** What the top of a run says, besides its warnings. */
const reasonsOf = ({ reason, proof, hold }) => [reason, proof?.reason, ...(hold?.reasons ?? [])].join("\n");

function firstTab({ branch, hold, stage }) {
  const isMade = branch || (hold && stage !== "assessment");
  return isMade ? "diff" : "progress";
}

function impactTab(id) {
  const content = slot("div", (report, answer, landing, said) => {
    if (answer) return empty("No impact", "The intent was a question, and its answer changes nothing.");
    if (landing) return empty("No impact report", "Each run that is landed has its own.");
    if (!report) return empty("No impact report", "It appears here once the architect has assessed the intent.");
    return impactReport(report, { said });
  });
  async function show(run) {
    const said = [reasonsOf(run), ...run.warnings.map((each) => each.message)].join("\n");
    content.show(run.report ?? (await get(`/runs/${id}`)).report, run.answer, isLanding(run), said);
  }
  return Object.assign(h("div", content), { show });
}

function wholeIntent(intent) {
  const isCut = intent.trim() && titleOf(intent) !== intent.trim();
  return isCut && h("details", h("summary.muted", "The whole intent"), h("pre.output", intent));
}

export async function runView({ signal }, id, wanted) {
  let run, brief, current, shown;
  let latest = 0;
  const made = {};
  const actions = { refresh, showTab, reword: () => post(`/runs/${id}/cancel`).then(redraft) };
  const [errors, tabs, panel] = [h("div"), h("div"), h("div", { role: "tabpanel" })];
  const [title, whole] = [slot("h1", (text) => text), slot("div", wholeIntent)];
  const facts = slot("p.muted", (repo, created, cost) => [
    `${repositoryOf(repo)} · ${when(created)} · `,
    h("code", id),
    cost && ` · ${cost}`,
  ]);
  const outcome = slot("div", (hasSequel) => outcomePanel(run, { ...actions, hasSequel }));
  const hold = slot("div", (hold) => hold && holdPanel(run, actions));
  const notes = slot("div", warnings);
  const related = relatedRuns();
  const state = slot("div.line", (canRedraft) => [
    statusPill(run),
    isOpen(run) && h("button", { "data-key": "cancel", onclick: cancel }, "Cancel run"),
    canRedraft &&
      h("button", { onclick: (event) => acting(event.currentTarget, errors, redraft) }, "Edit and run again"),
  ]);
  state.ariaLive = "polite";

  function cancel({ currentTarget: button }) {
    if (!confirm("Cancel this run? Its work so far is dropped.")) return;
    acting(button, errors, () => post(`/runs/${id}/cancel`).then(refresh));
  }

  async function redraft() {
    if (run.parent) {
      saveReview(run.parent, { words: run.intent });
      location.hash = `#/runs/${run.parent}/diff`;
      return;
    }
    const options = await get(`/runs/${id}/options`);
    // It has stopped at the plan once, and would only do so again.
    if (run.status === "planned") options.plan_only = false;
    saveDraft({ ...options, intent: run.intent, repository: repositoryOf(run.repo) });
    location.hash = "#/";
  }

  async function updateTab() {
    // Only the timeline can change while the run's state stays the same.
    const now = current + brief;
    if (now !== shown || current === "progress") await made[current].show(run, related.titles);
    shown = now;
  }

  async function refresh() {
    const turn = ++latest;
    let fetched = await get(`/runs/${id}?report=false`);
    const now = JSON.stringify(fetched);
    // What needs the report or the repository costs more, and matters only once the run is at rest.
    if (fetched.status !== "running") fetched = now === brief ? run : await get(`/runs/${id}`);
    await related.show(fetched);
    if (turn !== latest) return true;
    [run, brief] = [fetched, now];
    if (!current) open(Object.hasOwn(TABS, wanted) ? wanted : firstTab(run));
    const steering = [hold, state].some((part) => part.contains(document.activeElement));
    title.show(headline(run));
    whole.show(run.intent);
    facts.show(run.repo, run.created_at, spent(run));
    state.show(!isOpen(run) && run.status !== "succeeded" && !isLanding(run), run.status, run.interrupted, run.holds);
    outcome.show(run.revisions.length + related.landings.length > 0, run.status, run.holds, run.url);
    hold.show(run.hold, run.holds);
    notes.show(run.warnings, reasonsOf(run));
    // The button that was pressed is gone, and the keyboard would start again at the top of the page.
    if (steering && document.activeElement === document.body) focusTab();
    if (!signal.aborted) document.title = `${statusPill(run).textContent}: ${headline(run)}`;
    await updateTab();
    return isOpen(run);
  }

  function open(name) {
    current = name;
    panel.ariaLabel = sentence(name);
    fill(panel, (made[name] ??= TABS[name](id, signal)));
    fill(tabs, tabList("Run", Object.keys(TABS), name, choose));
  }

  function focusTab() {
    const tab = tabs.querySelector("[aria-selected=true]");
    tab.focus({ preventScroll: true });
    tab.scrollIntoView({ block: "nearest" });
  }

  async function choose(name) {
    open(name);
    focusTab();
    history.replaceState(null, "", `#/runs/${id}/${name}`);
    fill(errors);
    await updateTab().catch((error) => fill(errors, problem(error)).scrollIntoView({ block: "nearest" }));
  }

  async function showTab(name) {
    await choose(name);
    tabs.scrollIntoView();
  }

  if (await refresh()) poll(signal, 700, refresh);
  const top = h("div.split.heading", h("div", title, facts, whole), state);
  return h("div.stack", top, errors, outcome, hold, related.element, notes, tabs, panel);
}
