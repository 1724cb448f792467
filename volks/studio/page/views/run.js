// One run, live. A tab is a function of the run's id that returns an element with an async show(run).

import { get, poll, post } from "../api.js";
import { fill, h, slot } from "../dom.js";
import { saveDraft } from "../draft.js";
import { diffTab } from "../parts/diff.js";
import { holdPanel } from "../parts/hold.js";
import { inputsTab } from "../parts/inputs.js";
import { progressTab } from "../parts/progress.js";
import { nextCommand, relatedRuns } from "../parts/related.js";
import { impactReport } from "../parts/report.js";
import { proofSentence } from "../parts/proof.js";
import { testsTab } from "../parts/tests.js";
import { acting, command, empty, notice, pill, problem, prose, statusPill, tabList } from "../parts/widgets.js";
import { counted, isOpen, sentence, when } from "../words.js";

const TABS = { progress: progressTab, impact: impactTab, diff: diffTab, tests: testsTab, inputs: inputsTab };
const LONGEST_TITLE = 140;
const repositoryOf = (repo) => repo.split("/").at(-1);

function impactTab(id) {
  const none = () => empty("No impact report", "It appears here once the architect has assessed the intent.");
  const content = slot("div", (report, answer) => {
    if (answer) return empty("No impact", "The intent was a question, and its answer changes nothing.");
    return report ? impactReport(report) : none();
  });
  const show = async (run) => content.show((await get(`/runs/${id}`)).report, run.answer);
  return Object.assign(h("div", content), { show });
}

function heading({ intent, run_id: id, repo, created_at: created }) {
  const title = intent.trim().split("\n")[0].slice(0, LONGEST_TITLE);
  const whole =
    title !== intent.trim() && h("details", h("summary.muted", "The whole intent"), h("pre.output", intent));
  return [h("h1", title), h("p.muted", `${repositoryOf(repo)} · ${when(created)} · `, h("code", id)), whole];
}

function ending({ status, reason, answer, branch, verified, proof, files, next }) {
  if (branch) {
    const title = `${counted(files, "file")} changed, ${verified ? "verified" : "but not verified"} by tests`;
    return h(
      "div.notice.split",
      { "data-tone": verified ? "good" : "warn" },
      h("div", h("h3", title), proof && h("p.text", proofSentence(proof))),
      command(next),
    );
  }
  if (answer) return notice("good", "Answer", h("p.text", answer));
  return reason && notice(status === "failed" ? "bad" : "plain", sentence(status), h("p.text", prose(reason)));
}

export async function runView({ signal }, id, wanted) {
  let run,
    current,
    shown,
    latest = 0;
  const made = {};
  const [errors, tabs, panel] = [h("div"), h("div"), h("div", { role: "tabpanel" })];
  const [title, result] = [slot("div", heading), slot("div", ending)];
  const related = slot("div", relatedRuns);
  const hold = slot("div", (hold) => hold && holdPanel(id, hold, refresh));
  const state = slot("div.line", (status, interrupted, tokens, cost) => [
    tokens > 0 && pill(counted(tokens, "token")),
    cost > 0 && pill(cost.toLocaleString("en-US", { style: "currency", currency: "USD" })),
    statusPill({ status, interrupted }),
    isOpen({ status }) && h("button", { "data-key": "cancel", onclick: cancel }, "Cancel run"),
    !isOpen({ status }) && status !== "succeeded" && h("button", { onclick: redraft }, "Edit and run again"),
  ]);
  state.ariaLive = "polite";

  function cancel({ currentTarget: button }) {
    if (!confirm("Cancel this run? Its work so far is dropped.")) return;
    acting(button, errors, () => post(`/runs/${id}/cancel`).then(refresh));
  }

  function redraft() {
    saveDraft(run.intent, repositoryOf(run.repo));
    location.hash = "#/";
  }

  async function showTab() {
    // Only the timeline can change while the run's state stays the same.
    const now = JSON.stringify([current, run]);
    if (now !== shown || current === "progress") await made[current].show(run);
    shown = now;
  }

  async function refresh() {
    const turn = ++latest;
    const fetched = await get(`/runs/${id}?report=false`);
    if (turn !== latest) return true;
    run = fetched;
    const steering = [hold, state].some((part) => part.contains(document.activeElement));
    const { intent, run_id, repo, created_at, status, reason, answer, branch, verified, proof } = run;
    title.show({ intent, run_id, repo, created_at });
    state.show(status, run.interrupted, run.tokens, run.cost);
    hold.show(run.hold && { ...run.hold, number: run.holds, stage: run.stage, edits: run.tests?.changed });
    result.show({ status, reason, answer, branch, verified, proof, files: run.changed_files.length, next: nextCommand(run) });
    related.show(run.chain, run.revisions, run.landed, run.rejected, run.batch);
    // The button that was pressed is gone, and the keyboard would start again at the top of the page.
    if (steering && document.activeElement === document.body) focusTab();
    if (!signal.aborted) document.title = `${statusPill(run).textContent}: ${intent.slice(0, LONGEST_TITLE)}`;
    await showTab();
    return isOpen(run);
  }

  function open(name) {
    current = name;
    panel.ariaLabel = sentence(name);
    fill(panel, (made[name] ??= TABS[name](id)));
    fill(tabs, tabList("Run", Object.keys(TABS), name, choose));
  }

  function focusTab() {
    tabs.querySelector("[aria-selected=true]").focus({ preventScroll: true });
  }

  function choose(name) {
    open(name);
    focusTab();
    history.replaceState(null, "", `#/runs/${id}/${name}`);
    fill(errors);
    showTab().catch((error) => fill(errors, problem(error)));
  }

  open(Object.hasOwn(TABS, wanted) ? wanted : "progress");
  if (await refresh()) poll(signal, 700, refresh);
  return h("div.stack", h("div.split.heading", title, state), errors, hold, result, related, tabs, panel);
}
