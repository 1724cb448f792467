// Messages that could not be handled, and what can be done about each.

import { post } from "../api.js";
import { h, keyedList, slot } from "../dom.js";
import { counted, volkName, when } from "../words.js";
import { acting, card, empty } from "./widgets.js";

const MEND = "Mend the cause, then replay it. If its run has ended, that starts a new one.";
const MALFORMED = "The message itself is at fault, so it would only fail again. Correct what sent it, and discard it.";

/** An element with show(teams). */
export function deadLetters(refresh) {
  const errors = h("div.errors");
  let letters = [];

  async function discard(some) {
    for (const [repository, own] of Map.groupBy(some, (letter) => letter.repository)) {
      await post("/dead-letters/discard", { repository, ids: own.map((letter) => letter.id) });
    }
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

  const list = keyedList("ul.rows", (letter) => `${letter.repository} ${letter.id}`, row);
  const count = slot("span.muted", (shown, all) => shown < all && `The newest ${shown} of ${all.toLocaleString("en")}`);
  const all = h("button.small", { onclick: discardAll }, "Discard all shown");
  const none = empty("No dead letters", "A message that cannot be handled is kept here, to replay or discard.");
  const element = card("Dead letters", h("div.line", count, all), errors, list, none);
  element.tabIndex = -1;
  element.show = (teams) => {
    letters = teams.flatMap((team) => team.dead_letters.map((each) => ({ ...each, repository: team.repositories[0] })));
    list.show(letters);
    count.show(
      letters.length,
      teams.reduce((sum, team) => sum + team.dead_letter_count, 0),
    );
    all.hidden = letters.length < 2;
    none.hidden = letters.length > 0;
    element.hidden = teams.every((team) => team.error);
  };
  return element;
}
