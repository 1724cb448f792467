// A request's options. Those in force stay in sight while the panel is closed.

import { h, slot } from "../dom.js";

export const SWITCHES = {
  review: "Hold the finished change for my review",
  require_proof: "Fail unless a test proves the change",
  full_tests: "Run all tests",
  allow_breaking: "Allow breaking changes without asking",
  deprecate: "Keep the old name, with a warning",
  include_uncommitted: "Include my uncommitted changes",
  plan_only: "Stop at the plan",
};
const TEXTS = {
  target: ["Target", "path/to/file.py::name"],
  each: ["For each", "a name's users, or src/**/*.py"],
  base: ["Start from", "a branch, tag or commit; by default HEAD"],
};

/** Gives the `panel`, its `toggle`, the `chips`, and `read()` and `write(values)`. A chip's press calls `onchange`. */
export function optionFields(onchange) {
  const fields = {};
  const text = ([name, [label, placeholder]]) =>
    h("label.field", label, (fields[name] = h("input", { name, placeholder, maxlength: 1000, spellcheck: "false" })));
  const checkbox = ([name, label]) => h("label.check", (fields[name] = h("input", { type: "checkbox", name })), label);
  const panel = h(
    "div.options",
    { id: "options", hidden: true },
    h("div.pair", Object.entries(TEXTS).map(text)),
    Object.entries(SWITCHES).map(checkbox),
  );
  const state = { type: "button", "aria-expanded": "false", "aria-controls": "options" };
  const toggle = h("button.quiet", { ...state, onclick: fold }, "Options");
  const chips = slot("div.line.chips", (values) => Object.entries(values).map(chip));

  function chip([name, value]) {
    if (!value) return null;
    const label = SWITCHES[name] ?? [`${TEXTS[name][0]} `, h("code", value)];
    function onclick() {
      write({ [name]: null });
      toggle.focus();
      onchange();
    }
    return h("button.chip", { type: "button", title: "Remove this option", onclick }, h("span", label));
  }

  function fold() {
    panel.hidden = !panel.hidden;
    chips.hidden = !panel.hidden;
    toggle.ariaExpanded = String(!panel.hidden);
  }

  function read() {
    const value = (name) => (name in SWITCHES ? fields[name].checked : fields[name].value.trim() || null);
    return Object.fromEntries(Object.keys(fields).map((name) => [name, value(name)]));
  }

  function write(values) {
    for (const name of Object.keys(fields).filter((name) => name in values)) {
      if (name in SWITCHES) fields[name].checked = Boolean(values[name]);
      else fields[name].value = values[name] ?? "";
    }
    chips.show(read());
  }

  panel.addEventListener("input", () => chips.show(read()));
  return { panel, toggle, chips, read, write };
}
