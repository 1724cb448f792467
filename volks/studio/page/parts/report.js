// An impact report: figures, graph, breaking changes, tests and plan.

import { h } from "../dom.js";
import { counted, place, sentence, targetName } from "../words.js";
import { affectedFiles } from "./affected.js";
import { taskGraph } from "./task-graph.js";
import { card, command, empty, figures, notice, paged, pill, prose, severityPill, warnings } from "./widgets.js";

/** With no place for the change, a green "Low" and zeros would be a guess. */
const isUnplaced = ({ files, plan }) => !files.length && !plan.total_tasks;

function unplaced(report, ontarget) {
  const advice = "Volks found nothing to change. Name a file or a function in the intent, or give a target.";
  const why = h("p", prose(report.unsure ?? advice));
  const rest = report.warnings.filter((warning) => !report.unsure?.includes(warning.message));
  return h("div.stack", notice("warn", "The impact is unknown", why), candidates(report, ontarget), warnings(rest));
}

function overview({ classification, scope, files, tests, breaking_changes: breaks, plan }) {
  return figures(
    ["Impact", sentence(scope.severity), scope.severity.toLowerCase()],
    [`Kind · ${Math.round(classification.confidence * 100)}% sure`, sentence(classification.type)],
    ["Affected files", files.length],
    ["Breaking changes", breaks.length, breaks.length ? "bad" : null],
    ["Test files", tests.length],
    ["Tasks", plan.total_tasks],
  );
}

function breakingChanges(breaks) {
  const row = (change) =>
    h(
      "li",
      h("div.line", severityPill(change.severity), h("strong", sentence(change.type)), h("code", change.entity)),
      h("p.muted", `${place(change)} · ${usesInWords(change)}`),
      h("p", prose(change.migration || change.detail)),
    );
  const none = empty("None foreseen", "The finished change is checked again before you get it.");
  return card("Breaking changes", null, breaks.length ? paged(breaks, row, 4) : none);
}

function chosenTests({ tests, test_command: whole, short_test_command: short }) {
  const line = short || whole;
  const row = (test) =>
    h("li.line", h("code", test.path), test.certainty === "possible" && pill("Possible"), h("span.muted", test.reason));
  if (!tests.length) return card("Tests", null, empty("No test reaches this", "Add one, or the run ends unverified."));
  const note = short && h("p.muted", "This runs the likeliest of them.");
  return card("Tests", null, paged(tests, row, 4), line && h("div.body", note, command(line)));
}

function plannedTasks({ parallel_branches: branches, estimated_speedup: speedup }) {
  const pairs = branches.flatMap((branch) => branch.dependencies);
  const waitsFor = (task) => pairs.filter(([id]) => id === task.task_id).map(([, id]) => id);
  const tasks = branches.flatMap((branch) => branch.tasks).map((task) => ({ ...task, waits_for: waitsFor(task) }));
  if (!tasks.length) return null;
  const picture = taskGraph();
  picture.show(tasks.sort((a, b) => a.task_id.localeCompare(b.task_id, "en", { numeric: true })));
  return card(
    "Plan",
    speedup > 1 && h("span.muted", `Estimated ${speedup.toFixed(1)}× as fast as one by one`),
    picture,
  );
}

function candidates(report, ontarget) {
  if (!report.candidates.length || report.refactorings.length) return null;
  const choose = (name) => ontarget && h("button.small", { onclick: () => ontarget(name) }, "Use as target");
  const row = (each) =>
    h("li.split", h("div", h("code", targetName(each)), h("p.muted", each.reason)), choose(targetName(each)));
  return card("Likeliest places to edit", null, paged(report.candidates, row, 3));
}

function cycles(list) {
  const row = (paths) => h("li", h("code", paths.join(" → ")));
  return list.length ? card("Import cycles", null, paged(list, row, 3)) : null;
}

/** With `ontarget`, a candidate can be chosen as the target. */
export function impactReport(report, ontarget) {
  if (isUnplaced(report)) return unplaced(report, ontarget);
  const nothing = empty("No existing file is affected", "If one should be, name it in the intent, or give a target.");
  return h(
    "div.stack",
    report.unsure && notice("warn", "Volks is not sure what you mean", h("p", prose(report.unsure))),
    overview(report),
    report.files.length ? affectedFiles(report.files) : card("Affected files", null, nothing),
    candidates(report, ontarget),
    h("div.pair", breakingChanges(report.breaking_changes), chosenTests(report)),
    plannedTasks(report.plan),
    cycles(report.cycles),
    warnings(report.warnings),
  );
}

function usesInWords({ call_sites: sites, unseen_uses: unseen }) {
  const possible = sites.filter((site) => site.certainty === "possible").length;
  if (!sites.length && unseen) return `uses unknown: ${unseen}`;
  return counted(sites.length - possible, "known use") + (possible ? `, ${possible} possible` : "");
}
