// Tasks in the order in which they can run; those in one column run at the same time.

import { fill, h, slot } from "../dom.js";
import { counted, sentence, VOLKS } from "../words.js";
import { graph } from "./graph.js";
import { paged, prose } from "./widgets.js";

const TONES = { running: "busy", waiting: "warn", done: "good", failed: "bad" };
const MOST_ROOMY_NODES = 6;

function layout(tasks) {
  const byId = new Map(tasks.map((task) => [task.task_id, task]));
  const depths = new Map();
  function depth(task) {
    if (!depths.has(task)) {
      depths.set(task, 0);
      depths.set(task, Math.max(0, ...task.waits_for.map((id) => depth(byId.get(id)) + 1)));
    }
    return depths.get(task);
  }
  const columns = [...Map.groupBy(tasks, depth)]
    .sort(([a], [b]) => a - b)
    .map(([at, tasks]) => ({
      title: `Step ${at + 1}${tasks.length > 1 ? ` · ${tasks.length} at once` : ""}`,
      nodes: tasks.map(node),
    }));
  const implied = (task, id) => task.waits_for.some((other) => byId.get(other).waits_for.includes(id));
  const edges = tasks.flatMap((task) =>
    task.waits_for
      .filter((id) => !implied(task, id))
      .map((id) => ({ from: id, to: task.task_id, tone: byId.get(id).status === "done" ? "good" : "plain" })),
  );
  const crowded = columns.some((column) => column.nodes.length > MOST_ROOMY_NODES);
  return { columns, edges, nodeHeight: crowded ? 46 : 74, crowded };
}

function node(task) {
  const state = [task.status && sentence(task.status), task.attempts > 1 && counted(task.attempts, "attempt")];
  const head = h(
    "small.split",
    h("span", `${task.task_id} · ${VOLKS[task.agent_type]}`),
    h("b", task.status === "running" && h("span.spinner"), state.filter(Boolean).join(" · ")),
  );
  const content = [head, h("span.clamp", task.description)];
  return { id: task.task_id, tone: TONES[task.status] ?? "plain", title: task.description, content };
}

function details(task) {
  if (!task) return null;
  const summary = task.summary && task.summary !== task.description ? h("p.muted.text", prose(task.summary)) : null;
  return [
    h("div.body", h("h3", `${task.task_id}: ${task.description}`), summary),
    paged(task.target_files, (path) => h("li", h("code", path)), 3),
  ];
}

/** An element with show(tasks). A task needs `waits_for`; `status` and `attempts` are drawn if it has them. */
export function taskGraph() {
  const [picture, detail] = [h("div.scroll"), slot("div.detail", details)];
  const element = h("div", picture, detail);
  let selected, drawn;
  element.show = (tasks) => {
    const onselect = (id) => {
      selected = id;
      element.show(tasks);
    };
    const now = JSON.stringify([tasks, selected]);
    if (now !== drawn) {
      const { crowded, ...shape } = layout(tasks);
      fill(picture, graph({ ...shape, selected, onselect })).classList.toggle("crowded", crowded);
    }
    drawn = now;
    detail.show(tasks.find((task) => task.task_id === selected));
  };
  return element;
}
