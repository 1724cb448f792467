// One proposed claim, its grounds, and a person's verdict on it.

import { h, slot } from "../dom.js";
import { sentence } from "../words.js";
import { acting, pill } from "./widgets.js";

const FITS = { semanticFit: "Meaning", temporalFit: "Timing", changeFit: "Change", acceptanceFit: "Acceptance" };
const VERDICTS = { confirmed: "good", rejected: "bad" };

function confidence(fits) {
  const fit = ([key, name]) => h("div", { "data-level": fits[key] }, h("dt", name), h("dd", fits[key]));
  return h("dl.fits", Object.entries(FITS).map(fit));
}

function grounds(claim, label) {
  const part = (title, texts) =>
    texts.length > 0 && [
      h("h4", title),
      h(
        "ul",
        texts.map((text) => h("li", text)),
      ),
    ];
  return h(
    "details.grounds",
    h("summary.muted", `Evidence (${claim.evidenceStrength}) and limits`),
    part("Evidence", claim.evidenceRefs.map(label)),
    part("Against", claim.counterEvidenceRefs.map(label)),
    part(
      "Alternatives",
      claim.alternatives.map((each) => `${label(each.objectRef)}: ${each.reason}`),
    ),
    part("Limits", claim.limitations),
  );
}

/** An element with show(review). Only the verdict is drawn again, so a note that is being typed stays. */
export function claimCard(claim, { claims, label, onreview }) {
  const errors = h("div");
  const inBrief = (each) => `${label(each.subjectRef)} ${each.predicate} ${label(each.objectRef)}`;
  const verdictButton = (text, status) => {
    const onclick = (event) => acting(event.currentTarget, errors, () => onreview({ claim_id: claim.id, status }));
    return h("button.small", { onclick }, text);
  };

  const others = claims
    .filter((each) => each !== claim)
    .map((each) => h("option", { value: each.id }, inBrief(each).slice(0, 100)));
  const successor = h(
    "select",
    { "aria-label": "Superseded by" },
    h("option", { value: "" }, "My own account"),
    others,
  );
  const note = h("input", { "aria-label": "What holds instead", placeholder: "What holds instead", maxlength: 800 });
  const save = h("button.small.primary", "Save");
  const form = h("form.supersede", { hidden: true, onsubmit }, successor, note, save);
  const supersede = h("button.small", { "aria-expanded": "false", onclick: fold }, "Supersede");

  function fold() {
    form.hidden = !form.hidden;
    supersede.ariaExpanded = String(!form.hidden);
    (form.hidden ? supersede : note).focus();
  }

  function onsubmit(event) {
    event.preventDefault();
    const verdict = { status: "superseded", note: note.value, superseded_by: successor.value || null };
    acting(save, errors, () => onreview({ claim_id: claim.id, ...verdict }).then(fold));
  }

  const state = slot("span.state", (status) => pill(sentence(status), VERDICTS[status]));
  const remarks = slot("div.muted", (review) => {
    if (!review) return null;
    const instead = claims.find((each) => each.id === review.superseded_by);
    const parts = [`${sentence(review.status)} by ${review.reviewer}`, review.note, instead && inBrief(instead)];
    return parts.filter(Boolean).join(": ");
  });
  const element = h(
    "article.claim",
    h("div.split", h("strong", sentence(claim.predicate)), state),
    h("p.clamp.subject", { title: label(claim.subjectRef) }, label(claim.subjectRef)),
    h("p", claim.reason),
    confidence(claim.confidence),
    grounds(claim, label),
    remarks,
    h("div.line", verdictButton("Confirm", "confirmed"), verdictButton("Reject", "rejected"), supersede),
    form,
    errors,
  );
  element.show = (review) => {
    element.dataset.review = review?.status ?? "proposed";
    state.show(element.dataset.review);
    remarks.show(review);
  };
  return element;
}
