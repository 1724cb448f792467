// An impact report: figures, graph, breaking changes, tests and plan.

import { h } from "../dom.js";
import { BREAKS } from "../plain.js";
import { counted, KINDS, place, sentence, targetName } from "../words.js";
import { affectedFiles } from "./affected.js";
import { choiceButtons, withoutMatches } from "./choices.js";
import { taskGraph } from "./task-graph.js";
import { card, command, empty, figures, message, notice, paged, pill, warnings } from "./widgets.js";

const NOTHING_FOUND = "Volks found nothing to change. Name a file or a function in the intent, or give a target.";
const TONES = { LOW: "good", HIGH: "warn", CRITICAL: "bad" };

/** With no place for the change, a green "Low" and zeros would be a guess. */
const isUnplaced = ({ files, plan }) => !files.length && !plan.total_tasks;

const warningOf = (report, code) => report.warnings.find((each) => each.code === code);
const rewordButton = (why, actions) => h("button", { onclick: () => actions.onreword(why) }, "Change the words");

function doubt(why, { choices, needs_other_words: needsWords }, actions) {
  let title = choices.length ? "Volks needs to know what you mean" : "The impact is unknown";
  if (needsWords) title = "That will not work";
  const ways = actions && (choiceButtons(choices, actions.ontarget) || h("div.choices", rewordButton(why, actions)));
  return notice("warn", title, h("p", message(actions ? withoutMatches(why, choices) : why)), ways);
}

/** Why an exact refactoring cannot be made, and the ways around that. */
function refusal(why, { refactorings, can_deprecate: canDeprecate }, actions) {
  const deprecating = (text, deprecate) => h("button", { onclick: () => actions.ondeprecate(deprecate) }, text);
  const isRemoval = refactorings.some((each) => each.kind === "remove");
  const ways = actions && [
    canDeprecate && isRemoval && !actions.deprecates && deprecating("Deprecate it instead", true),
    !canDeprecate && actions.deprecates && deprecating("Do not keep the old name", false),
    rewordButton(why, actions),
  ];
  return notice("warn", "That will not work", h("p", message(why)), ways && h("div.line.choices", ways));
}

function overview(report) {
  const { classification, scope, files, tests, breaking_changes: breaks, plan } = report;
  const sureness = `${Math.round(classification.confidence * 100)}% sure`;
  return figures(
    ["Impact", sentence(scope.severity), TONES[scope.severity]],
    [`Kind · ${sureness}`, KINDS[classification.type], warningOf(report, "ERR-005") && "warn"],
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
      h("p", message(change.detail || `\`${change.entity}\` ${BREAKS[change.type]}`)),
      h("p.muted", `${place(change)} · ${usesInWords(change)}`),
      change.migration && h("details", h("summary.muted", "How to migrate"), h("p", message(change.migration))),
    );
  const none = empty("None foreseen", "The finished change is checked again before you get it.");
  return card("Breaking changes", null, breaks.length ? paged(breaks, row, 4) : none);
}

function chosenTests(report) {
  const { tests, test_command: whole, short_test_command: short } = report;
  const line = short || whole;
  const row = (test) =>
    h("li.line", h("code", test.path), test.certainty === "possible" && pill("Possible"), h("span.muted", test.reason));
  const none = empty("No test reaches this", "Without a new one, a change to code cannot be proven.");
  if (!tests.length) return warningOf(report, "ERR-012") && card("Tests", null, none);
  const note = short && h("p.muted", "This runs the likeliest of them.");
  return card("Tests", null, paged(tests, row, 4), line && h("div.body", note, command(line)));
}

function plannedTasks({ plan, starts_with_lead: hasLead }, actions) {
  const pairs = plan.parallel_branches.flatMap((branch) => branch.dependencies);
  const waitsFor = (task) => pairs.filter(([id]) => id === task.task_id).map(([, id]) => id);
  const tasks = plan.parallel_branches
    .flatMap((branch) => branch.tasks)
    .map((task) => ({ ...task, waits_for: waitsFor(task) }))
    .sort((a, b) => a.task_id.localeCompare(b.task_id, "en", { numeric: true }));
  if (!tasks.length) return null;
  const picture = taskGraph();
  picture.show(tasks);
  const written = ({ task_id: id, description, target_files: files, waits_for: after }) => ({
    id,
    description,
    files,
    after,
  });
  const edit = () => actions.onplan({ tasks: structuredClone(tasks.map(written)) });
  const speedup = plan.estimated_speedup;
  const aside = [
    speedup > 1 && h("span.muted", `Estimated ${speedup.toFixed(1)}× as fast as one by one`),
    actions?.onplan && h("button.small", { onclick: edit }, "Edit the plan"),
  ];
  const lead =
    "A run starts with one task for the whole request, and grows from its diff. Edit this plan to run it instead.";
  return card("Plan", h("div.line", aside), picture, actions && hasLead && h("p.muted.footnote", lead));
}

function candidates(report, actions) {
  const isSettled = report.refactorings.length || report.unsure || report.candidates[0]?.score === 1;
  if (!report.candidates.length || isSettled) return null;
  const choose = (name) => actions && h("button.small", { onclick: () => actions.ontarget(name) }, "Use as target");
  const row = (each) =>
    h("li.split", h("div", h("code", targetName(each)), h("p.muted", each.reason)), choose(targetName(each)));
  return card("Likeliest places to edit", null, paged(report.candidates, row, 3));
}

function cycles(list) {
  const row = (paths) => h("li", h("code", paths.join(" → ")));
  return list.length ? card("Import cycles", null, paged(list, row, 3)) : null;
}

/**
 * Before a run, `actions` has `ontarget(name)`, `onreword(why)`, `deprecates` and `ondeprecate(wanted)`, and
 * `onplan(plan)` if the plan can be edited. `said` is what the page says above the report.
 */
export function impactReport(report, { actions, said = "" }) {
  if (isUnplaced(report) || report.unsure) {
    const why = report.unsure ?? warningOf(report, "ERR-003")?.message ?? NOTHING_FOUND;
    const notes = warnings(report.warnings, said + why);
    return h("div.stack", doubt(why, report, actions), candidates(report, actions), notes);
  }
  const refused = warningOf(report, "REFUSED");
  // Its figures and its plan would read as a change that can be made.
  if (refused) return h("div.stack", refusal(refused.message, report, actions), affectedFiles(report.files));
  const nothing = empty("No existing file is affected", "If one should be, name it in the intent, or give a target.");
  return h(
    "div.stack",
    overview(report),
    warnings(report.warnings, said),
    report.files.length ? affectedFiles(report.files) : card("Affected files", null, nothing),
    candidates(report, actions),
    h("div.pair", breakingChanges(report.breaking_changes), chosenTests(report)),
    plannedTasks(report, actions),
    cycles(report.cycles),
  );
}

function usesInWords({ call_sites: sites, unseen_uses: unseen }) {
  const possible = sites.filter((site) => site.certainty === "possible").length;
  if (!sites.length && unseen) return `uses unknown: ${unseen}`;
  return counted(sites.length - possible, "known use") + (possible ? `, ${possible} possible` : "");
}
