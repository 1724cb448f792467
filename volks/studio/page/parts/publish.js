// Pushing a run's branch, and its pull request.

import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { acting } from "./widgets.js";

function pullRequest({ run_id: id, url }) {
  const errors = h("div.errors");
  const revise = ({ currentTarget: button }) =>
    acting(button, errors, async () => {
      location.hash = `#/runs/${(await post(`/runs/${id}/revise`, { from_review: true })).run_id}`;
    });
  // The forge chose the address.
  const link = /^https?:\/\//.test(url) ? h("a", { href: url, target: "_blank", rel: "noreferrer" }, url) : url;
  const action = h("button", { onclick: revise }, "Revise from its review");
  return [h("div.toolbar.footer", h("p", "Pull request ", link), action), errors];
}

/** Gives the `panel` and its `toggle`. Nothing is pushed before the panel has said so. */
export function publishing(run, refresh) {
  const errors = h("div");
  const into = h("input", { placeholder: "The one it began on", maxlength: 1000, spellcheck: "false" });
  const draft = h("input", { type: "checkbox", checked: !run.verified, disabled: !run.verified });
  const fork = h("input", { type: "checkbox" });
  const send = h("button.primary", run.url ? "Push and update" : "Push and open");

  function onsubmit(event) {
    event.preventDefault();
    const how = { into: into.value.trim() || null, draft: draft.checked, fork: fork.checked };
    acting(send, errors, async () => {
      await post(`/runs/${run.run_id}/publish`, how);
      fold();
      fill(toggle, "Published").focus();
      await refresh();
    });
  }

  function fold() {
    form.hidden = !form.hidden;
    toggle.ariaExpanded = String(!form.hidden);
  }

  const form = h(
    "form.footer.publish",
    { hidden: true, "aria-label": "Publish", onsubmit },
    h("p", "This pushes the branch to your remote, and opens or updates a pull request that states the proof."),
    h(
      "div.line",
      h("label.field", "Into branch", into),
      h("label.check", draft, run.verified ? "As a draft" : "As a draft, since no test proves it"),
      h("label.check", fork, "Push to my fork"),
      send,
    ),
    errors,
  );
  const toggle = h("button", { "aria-expanded": "false", "data-key": "publish", onclick: fold }, "Publish…");
  return { toggle, panel: [form, run.url && pullRequest(run)] };
}
