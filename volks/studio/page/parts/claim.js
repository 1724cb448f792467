// One proposed claim, its grounds, and a person's verdict on it.

import { h } from "../dom.js";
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

export function claimCard(claim, { claims, label, review, onreview }) {
  const errors = h("div");
  const inBrief = (each) => `${label(each.subjectRef)} ${each.predicate} ${label(each.objectRef)}`;
  const send = (button, verdict) => acting(button, errors, () => onreview({ claim_id: claim.id, ...verdict }));
  const verdictButton = (text, status) =>
    h(
      "button.small",
      { "data-key": `${claim.id}:${status}`, onclick: (event) => send(event.currentTarget, { status }) },
      text,
    );

  function supersede() {
    if (errors.previousSibling.matches("form")) return errors.previousSibling.remove();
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
    const save = h("button.small.primary", { "data-key": `${claim.id}:superseded` }, "Save");
    const onsubmit = (event) => {
      event.preventDefault();
      send(save, { status: "superseded", note: note.value, superseded_by: successor.value || null });
    };
    errors.before(h("form.supersede", { onsubmit }, successor, note, save));
    note.focus();
  }

  const status = review?.status ?? "proposed";
  const successor = claims.find((each) => each.id === review?.superseded_by);
  const remarks = review && [`${sentence(status)} by ${review.reviewer}`, review.note, successor && inBrief(successor)];
  return h(
    "article.claim",
    { "data-review": status },
    h("div.split", h("strong", sentence(claim.predicate)), pill(sentence(status), VERDICTS[status])),
    h("p.clamp.subject", { title: label(claim.subjectRef) }, label(claim.subjectRef)),
    h("p", claim.reason),
    confidence(claim.confidence),
    grounds(claim, label),
    remarks && h("p.muted", remarks.filter(Boolean).join(": ")),
    h(
      "div.line",
      verdictButton("Confirm", "confirmed"),
      verdictButton("Reject", "rejected"),
      h("button.small", { "data-key": `${claim.id}:superseded`, onclick: supersede }, "Supersede"),
    ),
    errors,
  );
}
