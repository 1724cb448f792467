// What a run changed, or will change once approved.

import { get } from "../api.js";
import { fill, h, slot } from "../dom.js";
import { counted } from "../words.js";
import { command, empty, notice, pill } from "./widgets.js";

const FILES_OPEN = 12;
const LINES_OPEN = 400;
const DROPPED = ["failed", "cancelled"];
const KINDS = { "+": "added", "-": "removed", " ": "kept" };

/** Marks the words in which `text` differs from its counterpart. */
function marked(text, other) {
  if (other === undefined) return text;
  const [ours, theirs] = [text, other].map((line) => line.split(/\b/));
  const most = Math.min(ours.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < most && ours[start] === theirs[start]) start++;
  while (end < most - start && ours.at(-1 - end) === theirs.at(-1 - end)) end++;
  if (!start && !end) return text;
  const part = (from, to) => ours.slice(from, to).join("");
  return [part(0, start), h("mark", part(start, ours.length - end)), part(ours.length - end)];
}

/** Pairs each run of removed lines with the added ones that follow, if there are as many. */
function counterparts(lines) {
  const pairs = new Map();
  for (const found of lines
    .map((line) => line.type)
    .join("")
    .matchAll(/(-+)(\+*)/g)) {
    const count = found[1].length;
    for (let at = found.index; count === found[2].length && at < found.index + count; at++) {
      pairs.set(at, lines[at + count].content).set(at + count, lines[at].content);
    }
  }
  return pairs;
}

function hunkRows({ header, lines }) {
  const pairs = counterparts(lines);
  const row = (line, at) =>
    h(
      `div.${KINDS[line.type]}`,
      h("i", line.line_number),
      h("i", line.type),
      h("span", marked(line.content, pairs.get(at))),
    );
  return [h("div.hunk", header), lines.map(row)];
}

function fileDiff(file, at, reasons) {
  const { lines_added: added, lines_removed: removed } = file.summary;
  const kind = { create: pill("New", "good"), delete: pill("Deleted", "bad") }[file.change_type];
  const size = h("span.size", h("ins", `+${added}`), " ", h("del", `−${removed}`));
  const body = h("div.lines");
  // Lines are drawn when a file is opened, so that hundreds of files cost little.
  const ontoggle = () =>
    body.hasChildNodes() ||
    fill(
      body,
      file.notes.map((note) => h("div.hunk", note)),
      file.hunks.map(hunkRows),
    );
  const open = at < FILES_OPEN && added + removed <= LINES_OPEN;
  const head = h("summary.line", h("code", file.filepath), kind, h("span.muted.why", reasons.join(" · ")), size);
  return h("details.card.diff", { open, ontoggle }, head, body);
}

function wholeDiff(id, { files, too_long: tooLong, authors }, outcome, tasks) {
  const reasons = (path) => (Object.hasOwn(authors, path) ? authors[path] : []).map((id) => `${id}: ${tasks[id]}`);
  const total = files.length + tooLong.length;
  if (!total)
    return empty("No change to show", "A refactoring's diff appears with the plan; any other once its tasks are done.");
  return [
    h("p.muted", `${counted(total, "file")} ${outcome}.`),
    tooLong.length > 0 &&
      notice(
        "warn",
        `${counted(tooLong.length, "file")} not shown, for length`,
        h("p", tooLong.join(", ")),
        command(`volks diff ${id}`),
      ),
    files.map((file, at) => fileDiff(file, at, reasons(file.filepath))),
  ];
}

export function diffTab(id) {
  const diff = slot("div.stack", wholeDiff);
  async function show(run) {
    const tasks = Object.fromEntries(run.tasks.map((task) => [task.task_id, task.description]));
    const outcome = run.branch ? "changed" : DROPPED.includes(run.status) ? "would have changed" : "would change";
    diff.show(id, await get(`/runs/${id}/diff`), outcome, tasks);
  }
  return Object.assign(h("div", diff), { show });
}
