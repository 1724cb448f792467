// What the tests showed.

import { get } from "../api.js";
import { h, slot } from "../dom.js";
import { isOpen } from "../words.js";
import { provingTests, sideBySide, sureness, unrunCode } from "./proof.js";
import { card, empty, figures, message, notice, paged, testName } from "./widgets.js";

function named(title, names) {
  const row = (name) => h("li", testName(name));
  return names.length > 0 && card(title, null, paged(names, row, 8));
}

function verdict(tests, { proof, verified, isContent, isPast }) {
  if (isPast) return ["Sent back", "warn"];
  if (tests.new_failures.length) return ["Failing", "bad"];
  if (isContent && !verified) return ["No code changed"];
  return sureness(proof?.level, verified);
}

function results(tests, state) {
  if (!tests && state.open) return empty("No tests have run yet", "They run once the tasks' work is put together.");
  if (!tests) return empty("No tests ran", "The run ended before there was a change to test.");
  const { passed, new_failures: fresh, old_failures: old, lost, error, command, output } = tests;
  const proof = !state.isPast && state.proof;
  const advice = state.isContent
    ? "No test reaches this content."
    : "Add a test that reaches the change. If there is one, set `test_command` in volks.toml.";
  const sequel = state.open
    ? "The team is working on it, and the tests will run again."
    : "The run ended before the next.";
  return [
    state.isPast && notice("warn", "This is the last attempt that was tested", h("p", sequel)),
    figures(
      ["Verdict", ...verdict(tests, state)],
      ["Passed", passed],
      ["Newly failing", tests.totals?.new_failures ?? fresh.length, fresh.length ? "bad" : null],
      ["Failed before too", tests.totals?.old_failures ?? old.length],
      ...(tests.seconds === null ? [] : [["The proof took", `${tests.seconds} s`]]),
    ),
    error && notice("bad", "The tests could not run", h("p.text", message(error))),
    named("Newly failing", fresh),
    named("New findings of the project's checks", tests.findings),
    tests.changed.length > 0 && card("Tests that had to change", null, sideBySide(tests.changed)),
    proof?.tests?.length > 0 && card("Tests that depend on the change", null, provingTests(proof, 8)),
    proof && unrunCode(proof),
    named("Flaky", tests.flaky),
    named("Deleted or skipped", lost),
    named("Failed before too", old),
    command
      ? card("Output", null, h("div.body", h("pre.output.scroll", { tabindex: 0 }, h("b", `$ ${command}\n`), output)))
      : empty("Nothing was run", advice),
    named("Chosen test files", tests.test_files),
  ];
}

export function testsTab(id) {
  const content = slot("div.stack", results);
  async function show(run) {
    // The run forgets a verdict once the next attempt is put together.
    const tests = run.tests ?? (await get(`/runs/${id}/verdicts`)).at(-1);
    const isPast = Boolean(tests) && (!run.tests || (run.status === "running" && run.stage !== "verification"));
    content.show(tests, {
      proof: run.proof,
      verified: run.verified,
      isContent: run.is_content,
      open: isOpen(run),
      isPast,
    });
  }
  return Object.assign(h("div", content), { show });
}
