// A written plan, edited in place. What the fields hold is what "Run it" sends.

import { fill, h } from "../dom.js";
import { card } from "./widgets.js";

const linesOf = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** An element with `plan`, which is null while there is none, and `open(plan)`. */
export function planEditor(onchange) {
  const editor = h("div");
  const tasks = () => editor.plan.tasks;

  function change(edit) {
    edit();
    draw();
    onchange();
  }

  function add() {
    let number = tasks().length + 1;
    while (tasks().some((task) => task.id === `T${number}`)) number++;
    change(() => tasks().push({ id: `T${number}`, description: "", files: [], after: [] }));
    editor.querySelector("li:last-child textarea").focus();
  }

  function remove(task) {
    change(() => {
      tasks().splice(tasks().indexOf(task), 1);
      for (const other of tasks()) other.after = other.after.filter((id) => id !== task.id);
    });
    editor.querySelector("[data-key=add]").focus();
  }

  function after(task, { id }) {
    const oninput = ({ target }) => {
      task.after = target.checked ? [...task.after, id] : task.after.filter((other) => other !== id);
    };
    const box = { type: "checkbox", checked: task.after.includes(id), "aria-label": `${task.id} after ${id}`, oninput };
    return h("label.check", h("input", box), id);
  }

  function row(task) {
    const field = (label, value, keep, more) =>
      h("label", h("span.muted", label), h("textarea", { required: true, rows: 1, oninput: keep, ...more }, value));
    const others = tasks().filter((other) => other !== task);
    const removal = { type: "button", "aria-label": `Remove ${task.id}`, onclick: () => remove(task) };
    return h(
      "li.planned",
      { "aria-label": `Task ${task.id}` },
      h("strong", task.id),
      field("What to do", task.description, ({ target }) => (task.description = target.value)),
      field("Files, one on each line", task.files.join("\n"), ({ target }) => (task.files = linesOf(target.value)), {
        spellcheck: "false",
      }),
      others.length > 0 && [
        h("button.quiet.small", removal, "Remove"),
        h(
          "div.line",
          h("span.muted", "After"),
          others.map((other) => after(task, other)),
        ),
      ],
    );
  }

  function draw() {
    if (!editor.plan) return fill(editor);
    const discard = () => change(() => (editor.plan = null));
    fill(
      editor,
      card(
        "Your plan",
        h("button.small", { type: "button", onclick: discard }, "Discard the plan"),
        h("ol.rows", tasks().map(row)),
        h(
          "div.toolbar.footer",
          h("button.small", { type: "button", "data-key": "add", onclick: add }, "Add a task"),
          h("span.muted", "“See the impact” checks it. Tasks that share a file, or use each other, are put in order."),
        ),
      ),
    );
  }

  editor.plan = null;
  editor.open = (plan) => {
    editor.plan = plan ?? null;
    draw();
  };
  return editor;
}
