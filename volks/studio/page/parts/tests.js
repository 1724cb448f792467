// What the tests showed.

import { h, slot } from "../dom.js";
import { isOpen } from "../words.js";
import { card, empty, figures, notice, paged, prose } from "./widgets.js";

function named(title, names) {
  return (
    names.length > 0 &&
    card(
      title,
      null,
      paged(names, (name) => h("li", h("code", name)), 8),
    )
  );
}

function results(tests, open) {
  if (!tests && open) return empty("No tests have run yet", "They run once the tasks' work is put together.");
  if (!tests) return empty("No tests ran", "The run ended before there was a change to test.");
  const { verified, passed, new_failures: fresh, old_failures: old, lost, error, command, output } = tests;
  const advice = "Add a test that reaches the change. If there is one, start Studio with `--test-command`.";
  return [
    figures(
      ["Verdict", verified ? "Verified" : "Not verified", verified ? "good" : "warn"],
      ["Passed", passed],
      ["Newly failing", fresh.length, fresh.length ? "bad" : null],
      ["Failed before too", old.length],
    ),
    error && notice("bad", "The tests could not run", h("p.text", prose(error))),
    named("Newly failing", fresh),
    named("Deleted or skipped", lost),
    named("Failed before too", old),
    command
      ? card("Output", null, h("div.body", h("pre.output", { tabindex: 0 }, h("b", `$ ${command}\n`), output)))
      : empty("Nothing was run", advice),
    named("Chosen test files", tests.test_files),
  ];
}

export function testsTab() {
  const content = slot("div.stack", results);
  const show = async (run) => content.show(run.tests, isOpen(run));
  return Object.assign(h("div", content), { show });
}
