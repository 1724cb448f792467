// The Volks, their queues and the dead letters.

import { get, poll } from "../api.js";
import { h, slot } from "../dom.js";
import { card, command, empty, figures, notice, pill, prose } from "../parts/widgets.js";
import { duration, VOLKS } from "../words.js";

function state({ consumers, wanted, in_progress: busy }) {
  if (!consumers) return pill("Not running", "bad");
  if (consumers < wanted) return pill("Short of workers", "warn");
  return busy ? pill("Working", "busy") : pill("Ready", "good");
}

function volksTable(volks) {
  const titles = ["Volk", "State", "Workers", "In hand", "Waiting", "Longest wait"];
  const row = (volk) => {
    const workers = `${volk.consumers} of ${volk.wanted ?? "?"}`;
    const cells = [
      state(volk),
      workers,
      volk.in_progress,
      volk.waiting,
      volk.waiting ? duration(volk.oldest_age) : "–",
    ];
    const name = h("th", { scope: "row" }, VOLKS[volk.alias], " ", h("code.muted", volk.alias));
    return h(
      "tr",
      name,
      cells.map((cell, at) => h("td", { "data-title": titles[at + 1] }, cell)),
    );
  };
  const head = h(
    "thead",
    h(
      "tr",
      titles.map((title) => h("th", { scope: "col" }, title)),
    ),
  );
  return h("table.table", head, h("tbody", volks.map(row)));
}

function deadLetters(letters) {
  const row = (letter) =>
    h(
      "li.stack",
      h("div.line", pill(letter.inbox, "bad"), letter.reason),
      letter.run_id && h("a", { href: `#/runs/${letter.run_id}` }, `Run ${letter.run_id}`),
      h("details", h("summary.muted", "The message"), h("pre.output", letter.data)),
      command(`volks replay ${letter.id}`),
    );
  const none = empty(
    "No dead letters",
    "A message that cannot be handled lands here, with a command to send it again.",
  );
  return card("Dead letters", null, letters.length ? h("ul.rows", letters.map(row)) : none);
}

function queues({ error, volks, retries, runtime, repositories }, letters) {
  const title = `Team for ${repositories.join(", ")}`;
  if (error) return notice("bad", `${title}: no answer`, h("p", prose(error)));
  const sum = (name) => volks.reduce((total, volk) => total + volk[name], 0);
  const idle = volks.filter((volk) => !volk.consumers).map((volk) => `${volk.alias}=1`);
  return [
    figures(
      ["Workers", sum("consumers")],
      ["Messages waiting", sum("waiting")],
      ["Retries so far", retries],
      ["Dead letters", letters, letters ? "bad" : null],
    ),
    idle.length > 0 &&
      notice("warn", "A Volk is not running, so its work waits", command(`volks scale ${idle.join(" ")}`)),
    card(title, runtime && h("span.muted", runtime === "ray" ? "On Ray" : "In one process"), volksTable(volks)),
  ];
}

export async function healthView({ signal }) {
  // Apart, so that a ticking queue does not close a letter that is being read.
  const teams = slot("div.stack", (all) => all.map((team) => queues(team, team.dead_letters.length)));
  const letters = slot("div", (all) => all && deadLetters(all));
  async function refresh() {
    const all = await get("/health");
    teams.show(all);
    letters.show(all.some((team) => !team.error) && all.flatMap((team) => team.dead_letters));
  }
  await refresh();
  poll(signal, 2000, refresh);
  return h("div.stack", h("h1", "Health"), teams, letters);
}
