// The docked pane of proposed claims. Its state is loading, unavailable, error or result; before any analysis, ready.

import { ApiError, get, poll, post } from "../api.js";
import { fill, h, slot } from "../dom.js";
import { counted, when } from "../words.js";
import { claimCard } from "./claim.js";
import { empty, notice, paged, problem, spinner } from "./widgets.js";

const UNAVAILABLE =
  "The observed links are complete without one. For proposed claims, set `VOLKS_ANALYZER` to `model`, a preset or a command, and start Studio again.";
const READY =
  "An analyzer can propose which goal each change serves. It is sent the redacted evidence packet, and you judge each claim.";

/** `cards` is filled with each claim's card, by its id. */
function analysisOf(stored, { packet, labels }, cards, onreview) {
  const { intentProposals: proposals, claims, unresolved, unassignedRefs: unassigned } = stored.analysis;
  const titles = Object.fromEntries(proposals.map((each) => [each.id, each.title]));
  const label = (ref) => titles[ref] ?? labels[ref] ?? ref;
  const [seen, all] = [stored.packet, packet].map((each) => each.changeUnits.length);
  const questions = unresolved.map((each) => each.question);
  cards.clear();
  for (const claim of claims) cards.set(claim.id, claimCard(claim, { claims, label, onreview }));
  const proposal = ({ id, title, summary }) =>
    h(
      "section.proposal",
      h("h3", title),
      h("p.muted", summary),
      claims.filter((claim) => claim.objectRef === id).map((claim) => cards.get(claim.id)),
    );
  const section = (title, texts) =>
    texts.length > 0 &&
    h(
      "section.proposal",
      h("h3", title),
      paged(texts, (text) => h("li", text), 5),
    );
  return [
    seen < all && h("p.muted", `The analyzer was shown ${seen} of the ${all} changes.`),
    proposals.map(proposal),
    section("Open questions", questions),
    section("Left unassigned", unassigned.map(label)),
    h("p.muted", `${counted(claims.length, "claim")} by ${stored.analyzer}, ${when(stored.created_at)}.`),
  ];
}

function stateOf(known, error) {
  if (known?.running || !(known || error)) return "loading";
  if (error) return "error";
  if (known.stored) return "result";
  return known.analyzer ? "ready" : "unavailable";
}

export function claimsPane(id, signal) {
  let inputs, known, error, isPolling;
  let isAsking = false;
  const cards = new Map();
  const status = slot("div.stack", (state, analyzer, isStale) => [
    state === "loading" && spinner(analyzer ? `Waiting for ${analyzer}` : "Loading"),
    state === "error" && problem(error),
    state === "ready" && empty("No claims yet", READY),
    state === "unavailable" && empty("No analyzer is configured", UNAVAILABLE),
    isStale && notice("warn", "The evidence has changed since this analysis"),
  ]);
  const result = slot("div.stack", (analysisId) => analysisId && analysisOf(known.stored, inputs, cards, review));
  const ask = h("button.small", { onclick: () => (known.running ? cancel().catch(setError) : analyze()) });
  const fold = h("button.small.fold", { "aria-expanded": "true", onclick: toggle }, "Hide");
  const head = h(
    "header",
    h("div", h("h2", "Proposed claims"), h("p.muted", "Inferred, not observed")),
    h("div.line", ask, fold),
  );
  const pane = h(
    "aside.claims",
    { "aria-label": "Proposed claims" },
    head,
    h("div.stack", { tabindex: 0 }, status, result),
  );

  function draw() {
    const state = (pane.dataset.state = stateOf(known, error));
    const stored = known?.stored;
    ask.hidden = !known?.analyzer;
    ask.classList.toggle("primary", state === "ready" || state === "error");
    fill(ask, { loading: "Cancel", error: "Try again", result: "Analyze again" }[state] ?? "Analyze");
    const isStale = state === "result" && stored.packet_digest !== inputs.packet.packetDigest;
    status.show(state, known?.analyzer, isStale, error?.message);
    result.show(stored?.id);
    result.hidden = state === "loading";
    const verdicts = new Map(known?.reviews.map((each) => [each.claim_id, each]));
    for (const [claimId, card] of cards) card.show(verdicts.get(claimId));
  }

  function settle(claims) {
    known = claims;
    setError(claims.failure && new ApiError(502, claims.failure));
    // An analysis that began before a reload, or in another tab, answers nobody here.
    if (known.running && !isPolling) {
      isPolling = true;
      poll(signal, 1000, () => load().then(() => (isPolling = known.running)));
    }
  }

  function setError(cause) {
    error = cause;
    draw();
  }

  const load = async () => settle(await get(`/runs/${id}/claims`));
  const cancel = async () => settle(await post(`/runs/${id}/claims/cancel`));

  /** Another tab may have analyzed or judged since this one looked. */
  async function isWanted() {
    const seen = known.stored?.id;
    await load();
    if (known.running || known.stored?.id !== seen) return false;
    return !known.reviews.length || confirm("New claims start without your verdicts. Analyze again?");
  }

  async function analyze() {
    if (isAsking) return;
    isAsking = true;
    try {
      if (!(await isWanted())) return;
      known = { ...known, running: true };
      setError(null);
      const answer = await post("/intent-analysis", { run_id: id }).catch((cause) => {
        // If it no longer counts as running, it was cancelled here.
        if (known.running) throw cause;
      });
      if (answer) settle(answer);
    } catch (cause) {
      known.running = false;
      setError(cause);
    } finally {
      isAsking = false;
    }
  }

  async function review(verdict) {
    settle(await post(`/runs/${id}/reviews`, { analysis_id: known.stored.id, ...verdict }));
  }

  function toggle() {
    const folded = pane.classList.toggle("folded");
    fill(fold, folded ? "Show" : "Hide").ariaExpanded = String(!folded);
  }

  pane.show = async (latest) => {
    inputs = latest;
    await (isAsking ? draw() : load().catch(setError));
  };
  draw();
  return pane;
}
