// How far a run is: its stages, its tasks and its messages.

import { get } from "../api.js";
import { h, slot } from "../dom.js";
import { duration, isOpen, sentence, VOLKS } from "../words.js";
import { taskGraph } from "./task-graph.js";
import { card, empty, pill, prose, warnings } from "./widgets.js";

const STAGES = {
  analysis: "Analyze",
  assessment: "Assess",
  tasks: "Build",
  integration: "Integrate",
  verification: "Verify",
};
const TONES = { running: "busy", blocked: "warn", failed: "bad", succeeded: "good", planned: "good" };

function stages(stage, status) {
  const reached = Math.max(0, Object.keys(STAGES).indexOf({ batch: "tasks", landing: "verification" }[stage] ?? stage));
  const step = (name, at) => {
    const tone = at < reached ? "good" : at === reached ? TONES[status] : null;
    return h("li", { "data-tone": tone, "aria-current": at === reached && "step" }, name);
  };
  return h("ol.stages", { "aria-label": "Stages" }, Object.values(STAGES).map(step));
}

function eventRow(event, start) {
  const name = (alias) => (Object.hasOwn(VOLKS, alias) ? VOLKS[alias] : alias);
  return h(
    "li",
    { "data-tone": event.escalation && "warn", "data-escalation": event.escalation },
    h("time.muted", { datetime: event.created_at }, duration(Math.max(0, new Date(event.created_at) - start) / 1000)),
    h(
      "div",
      h(
        "div.line",
        h("strong", sentence(event.subject)),
        h("span.muted", `${name(event.sender)} → ${name(event.recipient)}`),
        event.escalation && pill("Escalation", "warn"),
        event.attempt > 1 && pill(`Retry ${event.attempt - 1}`, "bad"),
      ),
      h("p.muted", prose(event.text)),
    ),
  );
}

function activityRow([id, text]) {
  return h("p.muted.footnote.text", h("strong", id), ` ${text}`);
}

function timeline(id) {
  const events = [];
  const list = h("ol.timeline", { tabindex: 0, "aria-label": "Messages" });
  const onchange = ({ target }) => list.classList.toggle("escalations", target.checked);
  const filter = h("label.check", h("input", { type: "checkbox", onchange }), "Escalations only");
  const element = card("Timeline", filter, list);
  element.show = async () => {
    const after = events.length;
    const fresh = (await get(`/runs/${id}/timeline?after=${after}`)).slice(events.length - after);
    const following = list.isConnected && list.scrollHeight - list.scrollTop - list.clientHeight < 40;
    events.push(...fresh);
    list.append(...fresh.map((event) => eventRow(event, new Date(events[0].created_at))));
    if (following && fresh.length) list.scrollTop = list.scrollHeight;
  };
  return element;
}

export function progressTab(id) {
  const [tasks, messages, steps] = [taskGraph(), timeline(id), slot("div.body", stages)];
  const count = slot("span.muted", (done, all) => all > 0 && `${done} of ${all} done`);
  const none = slot("div", (any, open) => {
    if (any) return null;
    return open
      ? empty("No tasks yet", "They appear once there is a plan.")
      : empty("No tasks", "The run needed or reached none.");
  });
  const notes = slot("div", warnings);
  const author = slot("p.muted.footnote", (analyst) =>
    analyst === "rules"
      ? "Requirements were derived by rules, with no model."
      : `Requirements were written by ${analyst}.`,
  );
  const activity = slot("div", (lines) => lines.map(activityRow));
  const taskCard = card("Tasks", count, steps, tasks, activity, none, author);
  const element = h("div.progress", h("div.stack", taskCard, notes), messages);
  element.show = (run) => {
    steps.show(run.stage, run.status);
    count.show(run.tasks.filter((task) => task.status === "done").length, run.tasks.length);
    none.show(run.tasks.length > 0, isOpen(run));
    tasks.hidden = author.hidden = !run.tasks.length;
    if (run.tasks.length) tasks.show(run.tasks);
    activity.show(run.tasks.filter((task) => task.activity).map((task) => [task.task_id, task.activity]));
    author.show(run.analyst);
    notes.show(run.warnings);
    return messages.show();
  };
  return element;
}
