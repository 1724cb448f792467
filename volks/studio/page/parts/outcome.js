// The top of a run: how sure its change is, and the ways to take it further.

import { post } from "../api.js";
import { h } from "../dom.js";
import { counted, isLanding, isOpen, sentence } from "../words.js";
import { provingTests, sureness, unrunSentence } from "./proof.js";
import { publishing } from "./publish.js";
import { acting, command, message, notice, paged, testName } from "./widgets.js";

const ICONS = { good: "M5 10.5l3.5 3.5L15 6.5", warn: "M10 5v6M10 14.5v.5" };

/** As [title, tone, sentence]. */
function verdict({ proof, verified, is_content: isContent }) {
  if (isContent && !verified) return ["Content updated", "good", "It edits no code, so there is nothing to test."];
  if (!proof) return sureness(null, verified);
  const reason = proof.reason.replace(/^(?:Not proven|Behaviour is preserved): (.)/, (_, first) => first.toUpperCase());
  // The tests are listed below, so only what the sentence adds about them is kept.
  const rest = reason.replace(/^Proven by .*?: fails? before, pass(?:es)? after/s, "");
  const count = proof.tests.length;
  const [fail, pass] = count === 1 ? ["fails", "passes"] : ["fail", "pass"];
  const proven = `${counted(count, "test")} ${fail} without this change, and ${pass} with it`;
  return [...sureness(proof.level), proof.level === "proven" ? proven + rest : reason];
}

function nextSteps(run, actions) {
  const errors = h("div");
  const land = ({ currentTarget: button }) =>
    acting(button, errors, async () => {
      location.hash = `#/runs/${(await post("/landings", { run_ids: [run.run_id] })).run_id}`;
    });
  const isLanded = isLanding(run) && !run.target_moved;
  const publish = publishing(run, actions.refresh);
  const merge = run.merge_commands.map((each) => `git ${each}`).join(" && ");
  const where = h("p", `${counted(run.changed_files.length, "file")} changed on `, h("code", run.branch));
  const showDiff = () => actions.showTab("diff");
  const buttons = [
    h("button", { onclick: showDiff }, "Review"),
    publish.toggle,
    !isLanded && h(actions.hasSequel ? "button" : "button.primary", { onclick: land }, "Land"),
  ];
  const advice = isLanded
    ? "Volks moves no branch of yours. To take it in:"
    : "Landing tests it on top of your current commit. Or merge it as it is:";
  return [
    h("div.toolbar.footer", where, h("div.line", buttons)),
    publish.panel,
    h(
      "div.toolbar.footer.merge",
      run.target_moved
        ? h("p.muted", "Land it: a plain merge would leave it untested with what your branch has gained since.")
        : [h("p.muted", advice), command(merge)],
    ),
    h("div.errors", errors),
  ];
}

function proofCard(run, actions) {
  const [title, tone, text] = verdict(run);
  const unrun = run.proof && !run.is_content && unrunSentence(run.proof);
  const icon = h("svg.seal", { viewBox: "0 0 20 20", "aria-hidden": "true" }, h("path", { d: ICONS[tone] }));
  const gap = unrun && [" ", h("button.link-like", { onclick: () => actions.showTab("diff") }, unrun)];
  return h(
    "section.card.verdict",
    { "aria-label": "Proof" },
    h("header", { "data-tone": tone }, icon, h("div", h("h2", title), h("p", text && message(text), gap))),
    run.proof?.level === "proven" && provingTests(run.proof, 3),
    run.branch && nextSteps(run, actions),
  );
}

function ending({ status, reason, tests, changed_files: files }, actions) {
  const isFailure = status === "failed";
  const failing = (isFailure && tests?.new_failures) || [];
  const namesOnlyTests = failing.length > 0 && /^Tests that must pass.*$/.test(reason);
  const testRow = (id) => h("li", testName(id));
  const total = tests?.totals?.new_failures ?? failing.length;
  const why = namesOnlyTests
    ? [h("h3", `Failed: the change leaves ${counted(total, "test")} failing`), paged(failing, testRow, 3)]
    : [h("h3", sentence(status)), h("p.text", message(reason))];
  const opening = (text, tab) => h("button", { onclick: () => actions.showTab(tab) }, text);
  const ways = [
    failing.length > 0 && opening("See the output", "tests"),
    isFailure && files.length > 0 && opening("Revise it from here", "diff"),
  ].filter(Boolean);
  const tone = { "data-tone": isFailure ? "bad" : "plain" };
  return h("div.notice", tone, why, ways.length > 0 && h("div.line.choices", ways));
}

/** `actions` has `refresh()`, `showTab(name)`, and `hasSequel`: a later run has revised or landed this one. */
export function outcomePanel(run, actions) {
  const { reason, answer, hold } = run;
  // While edited tests wait for approval, the hold says all that the verdict would.
  if (run.branch || (run.proof && hold && !hold.kind.startsWith("tests_"))) return proofCard(run, actions);
  if (answer) return notice("good", "Answer", h("p.text", answer));
  // The status says that much.
  if (reason === "Cancelled by the operator") return null;
  return reason && !isOpen(run) ? ending(run, actions) : null;
}
