// The top of a run: how sure its change is, and the ways to take it further.

import { post } from "../api.js";
import { h } from "../dom.js";
import { counted, isLanding, isOpen, sentence } from "../words.js";
import { LEVELS, provingTests, unrunSentence } from "./proof.js";
import { publishing } from "./publish.js";
import { acting, command, message, notice } from "./widgets.js";

const ICONS = { good: "M5 10.5l3.5 3.5L15 6.5", warn: "M10 5v6M10 14.5v.5" };

/** As [title, tone, sentence]. */
function verdict({ proof, verified, is_content: isContent }) {
  if (isContent && !verified) return ["Content updated", "good", "It edits no code, so there is nothing to test."];
  if (!proof) return verified ? ["Verified by tests", "good"] : ["Not verified by tests", "warn"];
  const reason = proof.reason.replace(/^(?:Not proven|Behaviour is preserved): (.)/, (_, first) => first.toUpperCase());
  // The tests are listed below, so only what the sentence adds about them is kept.
  const rest = reason.replace(/^Proven by .*?: fails? before, pass(?:es)? after/s, "");
  const count = proof.tests.length;
  const proven = `${counted(count, "test")} ${count === 1 ? "fails" : "fail"} without this change, and ${count === 1 ? "passes" : "pass"} with it`;
  return [...LEVELS[proof.level], proof.level === "proven" ? proven + rest : reason];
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
  const buttons = [
    h("button", { onclick: actions.showDiff }, "Review"),
    publish.toggle,
    !isLanded && h("button.primary", { onclick: land }, "Land"),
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
  const gap = unrun && [" ", h("button.link-like", { onclick: actions.showDiff }, unrun)];
  return h(
    "section.card.verdict",
    { "aria-label": "Proof" },
    h("header", { "data-tone": tone }, icon, h("div", h("h2", title), h("p", text && message(text), gap))),
    run.proof?.level === "proven" && provingTests(run.proof, 3),
    run.branch && nextSteps(run, actions),
  );
}

/** `actions` has `refresh()` and `showDiff()`. */
export function outcomePanel(run, actions) {
  const { status, reason, answer, hold } = run;
  // While edited tests wait for approval, the hold says all that the verdict would.
  if (run.branch || (run.proof && hold && !hold.kind.startsWith("tests_"))) return proofCard(run, actions);
  if (answer) return notice("good", "Answer", h("p.text", answer));
  if (!reason || isOpen(run)) return null;
  const canRevise = status === "failed" && run.changed_files.length > 0;
  return h(
    "div.notice.split",
    { "data-tone": status === "failed" ? "bad" : "plain" },
    h("div", h("h3", sentence(status)), h("p.text", message(reason))),
    canRevise && h("button", { onclick: actions.showDiff }, "Revise it from here"),
  );
}
