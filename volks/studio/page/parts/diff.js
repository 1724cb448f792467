// What a run changed, or will change once approved. Lines that no test ran are marked, and any can take a comment.

import { get } from "../api.js";
import { fill, h, slot } from "../dom.js";
import { counted, isOpen } from "../words.js";
import { marked } from "./marks.js";
import { reviewOf } from "./review.js";
import { command, empty, notice, pill } from "./widgets.js";

const FILES_OPEN = 12;
const LINES_OPEN = 400;
const DROPPED = ["failed", "cancelled"];
const REVISABLE = ["succeeded", "failed", "blocked"];
const NOT_YET = "A refactoring's diff appears with the plan; any other once its tasks are done.";
const KINDS = { "+": "added", "-": "removed", " ": "kept" };

/** Pairs each run of removed lines with the added ones that follow, if there are as many. */
function counterparts(lines) {
  const pairs = new Map();
  const types = lines.map((line) => line.type).join("");
  for (const found of types.matchAll(/(-+)(\+*)/g)) {
    const count = found[1].length;
    for (let at = found.index; count === found[2].length && at < found.index + count; at++) {
      pairs.set(at, lines[at + count].content).set(at + count, lines[at].content);
    }
  }
  return pairs;
}

/** The line's number as a button, and the comment that the line already has. */
function commenting(path, line, review) {
  const onclose = () => button.focus();
  function onclick() {
    const row = button.parentElement;
    if (!row.nextSibling?.matches(".comment")) row.after(review.box(path, line, { create: true, onclose }));
    row.nextSibling.querySelector("textarea").focus();
  }
  const label = `Comment on ${line.type === "-" ? "removed " : ""}line ${line.line_number}`;
  const button = h("button.number", { tabindex: -1, "aria-label": label, title: label, onclick }, line.line_number);
  return [button, review.box(path, line, { onclose })];
}

function hunkRows({ header, lines }, { path, unrun, review }) {
  const pairs = counterparts(lines);
  function row(line, at) {
    const [number, comment] = review ? commenting(path, line, review) : [h("i", line.line_number)];
    const isUnrun = line.type !== "-" && unrun.has(line.line_number);
    const cells = [number, h("i", line.type), h("span", marked(line.content, pairs.get(at)))];
    return [h(`div.row.${KINDS[line.type]}`, { "data-unrun": isUnrun }, cells, isUnrun && h("b", "not run")), comment];
  }
  return [h("div.hunk", header), lines.map(row)];
}

/** A file is one stop for Tab, and the arrow keys go through its lines. */
function moveBetweenLines(event) {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step || !event.target.matches(".number")) return;
  event.preventDefault();
  const numbers = [...event.currentTarget.querySelectorAll(".number")];
  numbers[numbers.indexOf(event.target) + step]?.focus();
}

function fileDiff(file, at, { reasons, unrun, review }) {
  const { lines_added: added, lines_removed: removed } = file.summary;
  const kind = { create: pill("New", "good"), delete: pill("Deleted", "bad") }[file.change_type];
  const gap = unrun.size > 0 && pill(`${counted(unrun.size, "line")} not run`, "warn");
  const size = h("span.size", h("ins", `+${added}`), " ", h("del", `−${removed}`));
  const body = h("div.lines", { onkeydown: moveBetweenLines });
  // Lines are drawn when a file is opened, so that hundreds of files cost little.
  function ontoggle() {
    if (body.hasChildNodes()) return;
    const notes = file.notes.map((note) => h("div.hunk", note));
    fill(
      body,
      notes,
      file.hunks.map((hunk) => hunkRows(hunk, { path: file.filepath, unrun, review })),
    );
    body.querySelector(":is(.added, .removed) .number")?.setAttribute("tabindex", 0);
  }
  const open = (at < FILES_OPEN && added + removed <= LINES_OPEN) || review?.has(file.filepath);
  const why = h("span.muted.why", reasons.join(" · "));
  const head = h("summary.line", h("code", file.filepath), kind, gap, why, size);
  return h("details.card.diff", { open, ontoggle, "aria-label": file.filepath }, head, body);
}

function wholeDiff(id, { files, too_long: tooLong, authors }, { outcome, purposes, unrun, open }, review) {
  const total = files.length + tooLong.length;
  if (!total) return open ? empty("No change yet", NOT_YET) : empty("No change", "The run changed no file.");
  const about = (path) => ({
    reasons: (Object.hasOwn(authors, path) ? authors[path] : []).map((id) => purposes[id] ?? id),
    unrun: new Set(unrun.find((code) => code.path === path)?.lines),
    review,
  });
  return [
    h("p.muted", `${counted(total, "file")} ${outcome}.`, review && " Choose a line's number to comment on it."),
    tooLong.length > 0 &&
      notice(
        "warn",
        `${counted(tooLong.length, "file")} not shown, for length`,
        h("p", tooLong.join(", ")),
        command(`volks diff ${id}`),
      ),
    files.map((file, at) => fileDiff(file, at, about(file.filepath))),
  ];
}

function outcomeOf({ branch, parent, status }) {
  if (branch) return parent ? "changed by this revision" : "changed";
  return DROPPED.includes(status) ? "would have changed" : "would change";
}

export function diffTab(id) {
  const review = reviewOf(id);
  const diff = slot("div.stack", (changes, facts, takesComments) =>
    wholeDiff(id, changes, facts, takesComments ? review : null),
  );
  async function show(run, titles) {
    // In a landing, a file's authors are runs as well as tasks.
    const purposes = { ...titles };
    for (const task of run.tasks) purposes[task.task_id] = `${task.task_id}: ${task.description}`;
    const facts = { outcome: outcomeOf(run), purposes, unrun: run.proof?.unrun ?? [], open: isOpen(run) };
    const canRevise = REVISABLE.includes(run.status) && run.tasks.length + run.changed_files.length > 0;
    // A revision starts from the run's commits, so it would not find the lines of a change that is only planned.
    diff.show(await get(`/runs/${id}/diff`), facts, canRevise && run.changed_files.length > 0);
    review.form.hidden = !canRevise;
    if (canRevise) await review.prepare();
  }
  review.form.hidden = true;
  return Object.assign(h("div.stack", diff, review.form), { show });
}
