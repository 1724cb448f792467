// Messages that could not be handled, and what can be done about each.

import { post } from "../api.js";
import { h, keyedList, slot } from "../dom.js";
import { counted, volkName, when } from "../words.js";
import { acting, card, empty } from "./widgets.js";

const MOST_IN_A_REQUEST = 100;
const MEND = "Mend the cause, then replay it. If its run has ended, that starts a new one.";
const MALFORMED = "The message itself is at fault, so it would only fail again. Correct what sent it, and discard it.";

const keyOf = (letter) => `${letter.repository} ${letter.id}`;

/** Whether a letter is missing from a team's list only because that holds just the newest. */
function isCrowdedOut(letter, { dead_letters: newest, dead_letter_count: count }) {
  if (count === newest.length || newest.some((each) => each.id === letter.id)) return false;
  return Date.parse(letter.created_at) <= Date.parse(newest.at(-1).created_at);
}

/** An element with show(teams). */
export function deadLetters(refresh) {
  const errors = h("div.errors");
  let letters = [];

  async function discard(some) {
    for (const [repository, own] of Map.groupBy(some, (letter) => letter.repository)) {
      const ids = own.map((letter) => letter.id);
      while (ids.length) await post("/dead-letters/discard", { repository, ids: ids.splice(0, MOST_IN_A_REQUEST) });
    }
    const gone = new Set(some.map(keyOf));
    letters = letters.filter((letter) => !gone.has(keyOf(letter)));
    await refresh();
    element.focus({ preventScroll: true });
  }

  async function replay({ repository, id }) {
    location.hash = `#/runs/${(await post("/dead-letters/replay", { repository, id })).run_id}`;
  }

  function row(letter) {
    const errors = h("div");
    const button = (text, work) =>
      h("button.small", { onclick: (event) => acting(event.currentTarget, errors, work) }, text);
    const run = letter.can_replay && letter.run_id && [" · ", h("a", { href: `#/runs/${letter.run_id}` }, "its run")];
    const time = h("time", { datetime: letter.created_at }, when(letter.created_at));
    return h(
      "li.stack.letter",
      h(
        "div.split",
        h("div", h("strong", letter.reason), h("p.muted", `To ${volkName(letter.inbox)} · `, time, run)),
        h(
          "div.line",
          letter.can_replay && button("Replay", () => replay(letter)),
          button("Discard", () => discard([letter])),
        ),
      ),
      h("p", letter.can_replay ? MEND : MALFORMED),
      h("details", h("summary.muted", "The message"), h("pre.output", letter.data)),
      errors,
    );
  }

  function discardAll({ currentTarget: button }) {
    const shown = letters;
    if (confirm(`Discard ${counted(shown.length, "dead letter")} for good?`))
      acting(button, errors, () => discard(shown));
  }

  /** The newest, and then the older ones that are being read. */
  function lettersOf(team) {
    const repository = team.repositories[0];
    const inUse = letters.filter((letter) => letter.repository === repository && list.isInUse(letter));
    const newest = team.dead_letters.map((each) => ({ ...each, repository }));
    return [...newest, ...inUse.filter((letter) => isCrowdedOut(letter, team))];
  }

  const list = keyedList("ul.rows", keyOf, row);
  const count = slot("span.muted", (newest, all, shown) => {
    const older = shown > newest ? `, and ${shown - newest} that you are reading` : "";
    return newest < all && `The newest ${newest} of ${all.toLocaleString("en")}${older}`;
  });
  const all = h("button.small", { onclick: discardAll }, "Discard all shown");
  const none = empty("No dead letters", "A message that cannot be handled is kept here, to replay or discard.");
  const element = card("Dead letters", h("div.line", count, all), errors, list, none);
  element.tabIndex = -1;
  element.show = (teams) => {
    letters = teams.flatMap(lettersOf);
    list.show(letters);
    count.show(
      teams.reduce((sum, team) => sum + team.dead_letters.length, 0),
      teams.reduce((sum, team) => sum + team.dead_letter_count, 0),
      letters.length,
    );
    all.hidden = letters.length < 2;
    none.hidden = letters.length > 0;
    element.hidden = teams.every((team) => team.error);
  };
  return element;
}
