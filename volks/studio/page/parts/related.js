// How a run stands to others: what it revises, what it landed, and how to take it in.

import { h } from "../dom.js";
import { notice } from "./widgets.js";

const link = (id) => h("a", { href: `#/runs/${id}` }, h("code", id));

export function nextCommand({ run_id: id, target_moved: moved, merge_commands: commands }) {
  return moved ? `volks land ${id}` : commands.map((each) => `git ${each}`).join(" && ");
}

export function relatedRuns(chain, revisions, landed, rejected, batch) {
  const settled = [...landed, ...rejected.map((each) => each.run_id)];
  const rows = [
    ...chain.map((id) => [id, "came before it"]),
    ...revisions.map((id) => [id, "revises it"]),
    ...landed.map((id) => [id, "landed"]),
    ...rejected.map((each) => [each.run_id, `did not land. ${each.reason}`]),
    ...batch.filter((row) => !settled.includes(row.run_id)).map((row) => [row.run_id, row.result]),
  ];
  const items = rows.map(([id, text]) => h("li", link(id), ` ${text}`));
  return items.length > 0 && notice(rejected.length ? "warn" : "plain", "Related runs", h("ul", items));
}
