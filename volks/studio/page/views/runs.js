// The runs, newest first. Those with a branch can be chosen, and landed together.

import { get, poll, post } from "../api.js";
import { fill, h, slot } from "../dom.js";
import { sureness } from "../parts/proof.js";
import { acting, empty, pill, statusPill } from "../parts/widgets.js";
import { counted, headline, spent, when } from "../words.js";

const PAGE = 50;
const MOST = 500;

/** A run that has a branch has succeeded, so how sure it is says more. */
function standing(run) {
  if (!run.branch || (run.is_content && !run.verified)) return statusPill(run);
  return pill(...sureness(run.proof, run.verified));
}

function landingForm(chosen, onclear) {
  const errors = h("div");
  const onto = h("input", { placeholder: "Your current commit", maxlength: 1000, spellcheck: "false" });
  const [proof, send] = [h("input", { type: "checkbox" }), h("button.primary")];
  function onsubmit(event) {
    event.preventDefault();
    const oldestFirst = [...chosen.values()].sort((a, b) => new Date(a.created_at) - new Date(b.created_at));
    const how = { onto: onto.value.trim() || null, require_proof: proof.checked };
    acting(send, errors, async () => {
      const started = await post("/landings", { run_ids: oldestFirst.map((run) => run.run_id), ...how });
      location.hash = `#/runs/${started.run_id}`;
    });
  }
  const form = h(
    "form.card.landing",
    { "aria-label": "Land", onsubmit },
    h(
      "div.toolbar",
      h("div.line", h("label.field", "Onto", onto), h("label.check", proof, "Leave out what is not proven")),
      h("div.line", h("button.quiet", { type: "button", onclick: onclear }, "Clear"), send),
    ),
    h("div.errors", errors),
  );
  form.show = () => {
    form.hidden = !chosen.size;
    fill(send, `Land ${counted(chosen.size, "run")}`);
  };
  return form;
}

export async function runsView({ signal }) {
  let limit = PAGE;
  let runs;
  const chosen = new Map();
  const landing = landingForm(chosen, () => {
    chosen.clear();
    draw();
  });

  function checkbox(run) {
    if (!run.branch) return h("span");
    function onchange() {
      if (!chosen.delete(run.run_id)) chosen.set(run.run_id, run);
      draw();
    }
    const [first] = chosen.values();
    const state = { checked: chosen.has(run.run_id), disabled: Boolean(first) && first.repository !== run.repository };
    const label = { "aria-label": `Choose ${headline(run)}`, "data-key": `choose:${run.run_id}` };
    return h("label.check", h("input", { type: "checkbox", ...state, ...label, onchange }));
  }

  function row(run) {
    const isRevised = runs.some((other) => other.parent === run.run_id && other.branch);
    const isLanded = runs.some((other) => other.landed.includes(run.run_id));
    const remarks = [run.parent && "a revision", isRevised && "revised", isLanded && "landed", spent(run)];
    const facts = h(
      "span.muted",
      `${run.repository} · ${when(run.created_at)} · `,
      h("code", run.run_id),
      remarks.filter(Boolean).map((text) => ` · ${text}`),
    );
    const link = { href: `#/runs/${run.run_id}`, "data-key": run.run_id };
    const about = h("div", h("strong.clamp", headline(run)), facts);
    return h("li", checkbox(run), h("a.split", link, about, standing(run)));
  }

  const list = slot("section.card", () => {
    const first = h("a.button.primary", { href: "#/" }, "Describe a change");
    if (!runs.length) return empty("No runs yet", "Start one here, or with `volks run` in a terminal.", first);
    const more = runs.length === limit && limit < MOST;
    return [h("ul.rows.links", runs.map(row)), more && h("button.more", { onclick: older }, "Show older runs")];
  });
  const hint = h("p.muted", "Choose finished runs to land them together, oldest first, on a new branch.");

  function draw() {
    list.show(runs, limit, [...chosen.keys()]);
    hint.hidden = !runs.some((run) => run.branch);
    landing.show();
  }

  async function refresh() {
    runs = await get(`/runs?limit=${limit}`);
    draw();
  }

  function older() {
    limit += PAGE;
    refresh();
  }

  await refresh();
  poll(signal, 3000, refresh);
  return h("div.stack", h("div.heading", h("h1", "Runs"), hint), list, landing);
}
