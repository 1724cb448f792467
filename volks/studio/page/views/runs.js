// The runs, newest first.

import { get, poll } from "../api.js";
import { h, slot } from "../dom.js";
import { empty, statusPill } from "../parts/widgets.js";
import { when } from "../words.js";

const PAGE = 50;
const MOST = 500;

function row(run) {
  const unproven = run.status === "succeeded" && !run.verified ? " · not verified by tests" : "";
  const facts = h("span.muted", `${run.repository} · ${when(run.created_at)} · `, h("code", run.run_id), unproven);
  const link = { href: `#/runs/${run.run_id}`, "data-key": run.run_id };
  return h("li", h("a.split", link, h("div", h("strong.clamp", run.intent), facts), statusPill(run)));
}

export async function runsView({ signal }) {
  let limit = PAGE;
  const list = slot("section.card", (runs) => {
    const first = h("a.button.primary", { href: "#/" }, "Describe a change");
    if (!runs.length) return empty("No runs yet", "Start one here, or with `volks run` in a terminal.", first);
    const more = runs.length === limit && limit < MOST;
    return [h("ul.rows.links", runs.map(row)), more && h("button.more", { onclick: older }, "Show older runs")];
  });
  const refresh = async () => list.show(await get(`/runs?limit=${limit}`), limit);
  function older() {
    limit += PAGE;
    refresh();
  }
  await refresh();
  poll(signal, 3000, refresh);
  return h("div.stack", h("h1", "Runs"), list);
}
