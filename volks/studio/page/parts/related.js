// How a run stands to others: what it revises, what revises it, and what it landed.

import { get } from "../api.js";
import { h, slot } from "../dom.js";
import { sentence, titleOf } from "../words.js";
import { message, paged, pill } from "./widgets.js";

const BATCH_TONES = { running: "busy", blocked: "warn", failed: "bad", succeeded: "good" };

/** As [id, relation, tone, remark]. */
function relations({ chain, revisions, landed, rejected, batch, batch_id: batchId }) {
  const settled = [...landed, ...rejected.map((each) => each.run_id)];
  const pending = batch.filter((row) => !settled.includes(row.run_id));
  return [
    ...rejected.map((each) => [each.run_id, "Not landed", "bad", each.reason]),
    ...(batchId ? [[batchId, "Part of"]] : []),
    ...chain.map((id) => [id, "Builds on"]),
    ...revisions.map((id) => [id, "Revised by", "busy"]),
    ...landed.map((id) => [id, "Landed", "good"]),
    ...pending.map(({ run_id: id, result }) => [
      id,
      result === "blocked" ? "Waits" : sentence(result),
      BATCH_TONES[result],
    ]),
  ];
}

function list(rows, titles) {
  const row = ([id, relation, tone, remark]) =>
    h(
      "li.relation",
      pill(relation, tone ?? "plain"),
      h("div", h("a", { href: `#/runs/${id}` }, titles[id] ?? id), remark && h("p.muted.text", message(remark))),
      h("code.muted", id),
    );
  return rows.length > 0 && h("section.card.related", { "aria-label": "Related runs" }, paged(rows, row, 5));
}

export function relatedRuns() {
  const content = slot("div", list);
  const titles = {};
  async function show(run) {
    const rows = relations(run);
    for (const row of run.batch) titles[row.run_id] = titleOf(row.intent);
    if (rows.some(([id]) => !titles[id])) {
      // A run that is older than these goes by its id.
      for (const [id] of rows) titles[id] ??= id;
      for (const other of await get("/runs?limit=100")) titles[other.run_id] = titleOf(other.intent);
    }
    content.show(rows, titles);
  }
  return { element: content, show };
}
