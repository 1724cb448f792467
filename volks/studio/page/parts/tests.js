// What the tests showed.

import { h, slot } from "../dom.js";
import { isOpen, sentence } from "../words.js";
import { proofSentence, sideBySide, unrunCode } from "./proof.js";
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

function results(tests, proof, verified, open) {
  if (!tests && open) return empty("No tests have run yet", "They run once the tasks' work is put together.");
  if (!tests) return empty("No tests ran", "The run ended before there was a change to test.");
  const { passed, new_failures: fresh, old_failures: old, lost, error, command, output } = tests;
  const advice = "Add a test that reaches the change. If there is one, start Studio with `--test-command`.";
  const [verdict, tone] = verified ? ["Verified", "good"] : ["Not verified", "warn"];
  return [
    figures(
      ["Verdict", proof ? sentence(proof.level) : verdict, tone],
      ["Passed", passed],
      ["Newly failing", fresh.length, fresh.length ? "bad" : null],
      ["Failed before too", old.length],
      ...(tests.seconds === null ? [] : [["The proof took", `${tests.seconds} s`]]),
    ),
    proof && notice(tone, verdict, h("p.text", proofSentence(proof))),
    error && notice("bad", "The tests could not run", h("p.text", prose(error))),
    named("Newly failing", fresh),
    named("New findings of the project's checks", tests.findings),
    tests.changed.length > 0 && card("Tests that had to change", null, sideBySide(tests.changed)),
    proof && named("Fail before, pass after", proof.tests),
    proof && unrunCode(proof),
    named("Flaky", tests.flaky),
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
  const show = async (run) => content.show(run.tests, run.proof, run.verified, isOpen(run));
  return Object.assign(h("div", content), { show });
}
