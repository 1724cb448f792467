// How a run stands to others: what it revises, what revises it, what it landed and where it was landed.

import { get } from "../api.js";
import { h, slot } from "../dom.js";
import { headline, sentence, titleOf } from "../words.js";
import { message, paged, pill } from "./widgets.js";

const BATCH_TONES = { running: "busy", blocked: "warn", failed: "bad", succeeded: "good" };

/** As [id, relation, tone, remark]. */
function relations({ chain, revisions, queued, landed, rejected, batch, batch_id: batchId }, landings) {
  const settled = [...queued, ...landed, ...rejected.map((each) => each.run_id)];
  const pending = batch.filter((row) => !settled.includes(row.run_id));
  return [
    ...rejected.map((each) => [each.run_id, "Not landed", "bad", each.reason]),
    ...(batchId ? [[batchId, "Part of"]] : []),
    ...chain.map((id) => [id, "Builds on"]),
    ...revisions.map((id) => [id, "Revised by", "busy"]),
    ...landings.filter((id) => id !== batchId).map((id) => [id, "Landed in", "good"]),
    ...queued.map((id) => [id, "To land"]),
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
      h("div", h("a", { href: `#/runs/${id}` }, titles[id]), remark && h("p.muted.text", message(remark))),
      h("code.muted", id),
    );
  return rows.length > 0 && h("section.card.related", { "aria-label": "Related runs" }, paged(rows, row, 5));
}

/** Gives the `element` and `show(run)`, which fills in the `titles` of other runs, and the `landings` of this one. */
export function relatedRuns() {
  const element = slot("div", list);
  const related = { element, show, titles: {}, landings: [] };
  const { titles } = related;
  let others;
  async function show(run) {
    for (const row of run.batch) titles[row.run_id] = titleOf(row.intent);
    const untitled = relations(run, []).filter(([id]) => !titles[id]);
    if (untitled.length || (run.branch && !others)) {
      others = await get("/runs?limit=100").catch(() => []);
      // A run that is not among these goes by its id.
      for (const [id] of untitled) titles[id] = id;
      for (const other of others) titles[other.run_id] = headline(other);
      related.landings = others.filter((other) => other.landed.includes(run.run_id)).map((other) => other.run_id);
    }
    element.show(relations(run, related.landings), titles);
  }
  return related;
}
