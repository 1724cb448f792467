// The docked pane of proposed claims. Its state is loading, unavailable, error or result; before any analysis, ready.

import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { counted, when } from "../words.js";
import { claimCard } from "./claim.js";
import { empty, notice, paged, problem, spinner } from "./widgets.js";

const UNAVAILABLE =
  "The observed links are complete without one. For proposed claims, set `VOLKS_ANALYZER` to `model`, a preset or a command, and start Studio again.";
const READY =
  "An analyzer can propose which goal each change serves. It is sent the redacted evidence packet, and you judge each claim.";

function analysisOf({ stored, reviews }, { packet, labels }, onreview) {
  const { intentProposals: proposals, claims, unresolved, unassignedRefs: unassigned } = stored.analysis;
  const titles = Object.fromEntries(proposals.map((each) => [each.id, each.title]));
  const label = (ref) => titles[ref] ?? labels[ref] ?? ref;
  const [seen, all] = [stored.packet, packet].map((each) => each.changeUnits.length);
  const verdicts = new Map(reviews.map((review) => [review.claim_id, review]));
  const proposal = ({ id, title, summary }) =>
    h(
      "section.proposal",
      h("h3", title),
      h("p.muted", summary),
      claims
        .filter((claim) => claim.objectRef === id)
        .map((claim) => claimCard(claim, { claims, label, review: verdicts.get(claim.id), onreview })),
    );
  const listed = (title, texts) =>
    texts.length > 0 &&
    h(
      "section.proposal",
      h("h3", title),
      paged(texts, (text) => h("li", text), 5),
    );
  return [
    stored.packet_digest !== packet.packetDigest && notice("warn", "The evidence has changed since this analysis"),
    seen < all && h("p.muted", `The analyzer was shown ${seen} of the ${all} changes.`),
    proposals.map(proposal),
    listed(
      "Open questions",
      unresolved.map((each) => each.question),
    ),
    listed("Left unassigned", unassigned.map(label)),
    h("p.muted", `${counted(claims.length, "claim")} by ${stored.analyzer}, ${when(stored.created_at)}.`),
  ];
}

export function claimsPane(id) {
  const body = h("div.stack", { tabindex: 0 });
  const ask = h("button.small", { hidden: true, onclick: analyze });
  const fold = h("button.small.fold", { "aria-expanded": "true", onclick: toggle }, "Hide");
  const head = h(
    "header",
    h("div", h("h2", "Proposed claims"), h("p.muted", "Inferred, not observed")),
    h("div.line", ask, fold),
  );
  const pane = h("aside.claims", { "aria-label": "Proposed claims" }, head, body);
  let inputs, known;

  function enter(state, ...content) {
    pane.dataset.state = state;
    ask.hidden = !known?.analyzer;
    ask.ariaBusy = state === "loading" ? "true" : null;
    ask.classList.toggle("primary", state !== "result");
    fill(ask, state === "error" ? "Try again" : known?.stored ? "Analyze again" : "Analyze");
    fill(body, content);
  }

  const result = () => known?.stored && analysisOf(known, inputs, review);

  function settle(claims) {
    known = claims;
    if (known.stored) enter("result", result());
    else if (known.analyzer) enter("ready", empty("No claims yet", READY));
    else enter("unavailable", empty("No analyzer is configured", UNAVAILABLE));
  }

  async function load(text, request) {
    enter("loading", spinner(text));
    await request.then(settle, (error) => enter("error", problem(error), result()));
  }

  function analyze() {
    if (ask.ariaBusy) return;
    if (known.reviews.length && !confirm("New claims start without your verdicts. Analyze again?")) return;
    load(`Waiting for ${known.analyzer}`, post("/intent-analysis", { run_id: id }));
  }

  async function review(verdict) {
    settle(await post(`/runs/${id}/reviews`, { analysis_id: known.stored.id, ...verdict }));
  }

  function toggle() {
    const folded = pane.classList.toggle("folded");
    fill(fold, folded ? "Show" : "Hide").ariaExpanded = String(!folded);
  }

  pane.show = async (latest) => {
    const changed = inputs?.packet.packetDigest !== latest.packet.packetDigest;
    inputs = latest;
    if (!known) await load("Loading", get(`/runs/${id}/claims`));
    else if (changed && pane.dataset.state === "result") settle(known);
  };
  enter("loading", spinner("Loading"));
  return pane;
}
