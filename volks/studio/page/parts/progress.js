// How far a run is: its stages, its tasks and its messages.

import { get } from "../api.js";
import { h, slot } from "../dom.js";
import { counted, duration, isLanding, isOpen, sentence, spent, volkName } from "../words.js";
import { taskGraph } from "./task-graph.js";
import { card, empty, message, pill, prose } from "./widgets.js";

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
  // The analyst hands every run up to the manager, so that is no cause for alarm.
  const isAlarm = event.escalation && event.subject !== "scope_review";
  return h(
    "li",
    { "data-tone": isAlarm && "warn", "data-escalation": event.escalation },
    h("time.muted", { datetime: event.created_at }, duration(Math.max(0, new Date(event.created_at) - start) / 1000)),
    h(
      "div",
      h(
        "div.line",
        h("strong", sentence(event.subject)),
        h("span.muted", `${volkName(event.sender)} → ${volkName(event.recipient)}`),
        isAlarm && pill("Escalation", "warn"),
        event.attempt > 1 && pill(`Retry ${event.attempt - 1}`, "bad"),
      ),
      h("p.muted", event.text && message(event.text)),
    ),
  );
}

/** What a task's agent is doing or last said, and what it has spent. */
function agentRow(task) {
  const isWorking = task.status === "running";
  const said = isWorking ? (task.activity ?? "Starting") : task.summary;
  return h(
    "li.agent",
    { "data-tone": isWorking && "busy" },
    h("strong.line", `${task.task_id} · ${volkName(task.agent_type)}`, isWorking && h("span.spinner")),
    h("p.clamp", { title: said }, prose(said)),
    h("span.muted", spent(task)),
  );
}

function agentRows(tasks) {
  const shown = tasks.filter((task) => task.status === "running" || spent(task));
  return shown.length > 0 && h("ul.rows", { "aria-label": "Agents" }, shown.map(agentRow));
}

function timeline(id) {
  const events = [];
  const list = h("ol.timeline", { tabindex: 0, "aria-label": "Messages" });
  const onchange = ({ target }) => list.classList.toggle("escalations", target.checked);
  const filter = h("label.check", h("input", { type: "checkbox", onchange }), "Escalations only");
  const element = card("Timeline", filter, list);
  // It keeps to the newest message until the reader scrolls up.
  let isFollowing = true;
  list.addEventListener("scroll", () => (isFollowing = list.scrollHeight - list.scrollTop - list.clientHeight < 40));
  element.show = async () => {
    const after = events.length;
    const fresh = (await get(`/runs/${id}/timeline?after=${after}`)).slice(events.length - after);
    events.push(...fresh);
    list.append(...fresh.map((event) => eventRow(event, new Date(events[0].created_at))));
    if (isFollowing) list.scrollTop = list.scrollHeight;
  };
  return element;
}

export function progressTab(id) {
  const [tasks, messages, steps] = [taskGraph(), timeline(id), slot("div.body", stages)];
  const count = slot("span.muted", (done, all) => all > 0 && `${done} of ${counted(all, "task")} done`);
  const none = slot("div", (any, open, landing) => {
    if (any) return null;
    if (landing) return empty("No tasks", "A landing needs one only to settle a conflict, or to mend a failing test.");
    return open
      ? empty("No tasks yet", "They appear once there is a plan.")
      : empty("No tasks", "The run ended without any.");
  });
  const author = slot("p.muted.footnote", (analyst) =>
    analyst === "rules"
      ? "Requirements were derived by rules, with no model."
      : `Requirements were written by ${analyst}.`,
  );
  const activity = slot("div", agentRows);
  const taskCard = card("Plan", count, steps, tasks, activity, none, author);
  const element = h("div.progress", taskCard, messages);
  element.show = (run) => {
    steps.show(run.stage, run.status);
    count.show(run.tasks.filter((task) => task.status === "done").length, run.tasks.length);
    none.show(run.tasks.length > 0, isOpen(run), isLanding(run));
    tasks.hidden = !run.tasks.length;
    author.hidden = tasks.hidden || isLanding(run);
    if (run.tasks.length) tasks.show(run.tasks);
    activity.show(run.tasks);
    author.show(run.analyst);
    return messages.show();
  };
  return element;
}
