// Small pieces that the views share. A tone is one of good, busy, warn, bad and plain, or that of a distance.

import { fill, h } from "../dom.js";
import { plain } from "../plain.js";
import { sentence } from "../words.js";

const STATUSES = {
  running: ["Running", "busy"],
  blocked: ["Needs approval", "warn"],
  planned: ["Planned", "plain"],
  succeeded: ["Succeeded", "good"],
  failed: ["Failed", "bad"],
  cancelled: ["Cancelled", "plain"],
};
// Kinds and codes of the warnings that ask nothing of the reader, or that a part of the report shows in its own way.
const SHOWN_ELSEWHERE = ["nothing_parallel", "callers_break", "no_tests", "REFUSED", "ERR-005", "ERR-015"];

export const pill = (text, tone = "plain") => h("span.pill", { "data-tone": tone }, text);
export const spinner = (text) => h("p.waiting", { role: "status" }, h("span.spinner"), text);

/** Sets what stands between backticks as code. */
export const prose = (text) => text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? h("code", part) : part));

/** For a sentence that Volks wrote. */
export const message = (text) => prose(plain(text));

/** A test's id. Its own name stands out from the file and the class, and a narrow screen breaks the line there. */
export function testName(id) {
  const [, where, name] = id.match(/^(.*::)?(.*)$/s);
  return h("code", where && [h("span.muted", where), h("wbr")], name);
}

export function statusPill(run) {
  if (run.interrupted) return pill("Interrupted", "warn");
  if (["unsure", "refused"].includes(run.hold?.kind)) return pill("Needs your answer", "warn");
  return pill(...STATUSES[run.status]);
}

export function card(title, aside, ...body) {
  return h("section.card", { "aria-label": title }, h("header", h("h2", title), aside), body);
}

export function empty(title, advice, action) {
  return h("div.empty", h("h3", title), h("p", prose(advice)), action);
}

export function notice(tone, title, ...body) {
  return h("div.notice", { "data-tone": tone }, h("h3", title), body);
}

export function problem(error) {
  const faults = error.faults?.length
    ? h(
        "ul.faults",
        error.faults.map((fault) => h("li", fault)),
      )
    : null;
  return h("div.notice", { "data-tone": "bad", role: "alert" }, h("p", message(error.message)), faults);
}

export function figures(...entries) {
  const figure = ([label, value, tone]) => h("div", { "data-tone": tone }, h("dt", label), h("dd", value));
  return h("dl.figures", entries.map(figure));
}

/** Leaves out what the page has `said` already. */
export function warnings(list, said) {
  const isShownElsewhere = ({ kind, code }) => SHOWN_ELSEWHERE.includes(kind) || SHOWN_ELSEWHERE.includes(code);
  const isSaid = (each) => said.toLowerCase().includes(each.message.toLowerCase());
  const notable = list.filter((each) => !isShownElsewhere(each) && !isSaid(each));
  const row = (each) => h("li", message(each.message));
  return notable.length > 0 && h("section.card.warnings", { "aria-label": "Warnings" }, paged(notable, row, 3));
}

/** A list that shows `size` items, and five times as many more at each press. */
export function paged(items, row, size) {
  const list = h("ul.rows");
  const more = h("button.more", { type: "button", onclick: showMore });
  function showMore() {
    const first = list.children.length;
    extend(size * 5);
    Object.assign(list.children[first], { tabIndex: -1 }).focus({ preventScroll: true });
  }
  function extend(count) {
    list.append(...items.slice(list.children.length, list.children.length + count).map(row));
    const left = items.length - list.children.length;
    fill(more, `Show more (${left} left)`).hidden = !left;
  }
  // The button takes as much room as the one item that it would hide.
  extend(items.length === size + 1 ? items.length : size);
  return h("div", list, more);
}

export function tabList(label, names, current, onchoose) {
  const onkeydown = (event) => {
    const at = names.indexOf(current);
    const next = { ArrowLeft: at - 1, ArrowRight: (at + 1) % names.length, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    onchoose(names.at(next));
  };
  const tab = (name) => {
    const chosen = name === current;
    const state = { "aria-selected": String(chosen), tabindex: chosen ? 0 : -1 };
    return h("button", { role: "tab", ...state, onclick: () => onchoose(name), onkeydown }, sentence(name));
  };
  return h("div.tabs", { role: "tablist", "aria-label": label }, names.map(tab));
}

/** A command line with a button that copies it. */
export function command(line) {
  const text = h("code", line);
  async function copy({ currentTarget: button }) {
    getSelection().selectAllChildren(text);
    // There is no clipboard on plain HTTP away from loopback; the selection is then ready for Ctrl-C.
    const copied = await navigator.clipboard?.writeText(line).then(
      () => true,
      () => false,
    );
    fill(button, copied ? "Copied" : "Selected");
  }
  return h("div.command", text, h("button.small", { type: "button", onclick: copy }, "Copy"));
}

/** Runs `work` with the button marked busy, and shows what goes wrong in `errors`. */
export async function acting(button, errors, work) {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  fill(errors);
  try {
    await work();
  } catch (error) {
    fill(errors, problem(error)).scrollIntoView({ block: "nearest" });
  } finally {
    button.ariaBusy = null;
  }
}
