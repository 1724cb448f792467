// The Volks, their queues and the dead letters.

import { get, poll } from "../api.js";
import { h, slot } from "../dom.js";
import { deadLetters } from "../parts/dead-letters.js";
import { card, command, figures, message, notice, pill } from "../parts/widgets.js";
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

function queues({ error, volks, retries, runtime, repositories, dead_letter_count: letters }) {
  const title = `Team for ${repositories.join(", ")}`;
  if (error) return notice("bad", `${title}: no answer`, h("p", message(error)));
  const sum = (name) => volks.reduce((total, volk) => total + volk[name], 0);
  const idle = volks.filter((volk) => !volk.consumers).map((volk) => `${volk.alias}=1`);
  return [
    figures(
      ["Workers", sum("consumers")],
      ["Messages waiting", sum("waiting")],
      ["Retries so far", retries],
      ["Dead letters", letters.toLocaleString("en"), letters ? "bad" : null],
    ),
    idle.length > 0 &&
      notice("warn", "A Volk is not running, so its work waits", command(`volks scale ${idle.join(" ")}`)),
    card(title, runtime && h("span.muted", runtime === "ray" ? "On Ray" : "In one process"), volksTable(volks)),
  ];
}

export async function healthView({ signal }) {
  const [teams, letters] = [slot("div.stack", (all) => all.map(queues)), deadLetters(refresh)];
  async function refresh() {
    const all = await get("/health");
    teams.show(all);
    letters.show(all);
  }
  await refresh();
  poll(signal, 2000, refresh);
  return h("div.stack", h("h1", "Health"), teams, letters);
}
