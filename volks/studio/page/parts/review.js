// Comments on lines of a diff, and the form that turns them into a revision.

import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { openReview, saveReview } from "../draft.js";
import { counted } from "../words.js";
import { SWITCHES } from "./options.js";
import { acting } from "./widgets.js";

const INHERITED = ["review", "require_proof", "full_tests", "allow_breaking"];
const LONGEST_CODE = 500;

/** Gives the `form`, `prepare()`, `has(path)`, and `box(path, line)`: the editor of a line's comment, if it has one. */
export function reviewOf(id) {
  const review = openReview(id);
  const errors = h("div");
  const asked = { rows: 1, maxlength: 50000, "aria-label": "What should be different?" };
  const words = h("textarea", { ...asked, placeholder: "What should be different?" }, review.words);
  const [send, hint] = [h("button"), h("p.muted", "A revision is a new run on top of this one.")];
  const form = h("form.card.revise", { "aria-label": "Revise", onsubmit }, h("div.split", words, send), hint, errors);
  const written = () => review.comments.filter((comment) => comment.text.trim());
  let inherited;

  function update() {
    review.words = words.value;
    saveReview(id, review);
    const count = written().length;
    words.required = !count;
    form.classList.toggle("pending", count > 0);
    send.classList.toggle("primary", count > 0 || Boolean(review.words.trim()));
    fill(send, count ? `Revise with ${counted(count, "comment")}` : "Revise");
  }

  async function prepare() {
    if (inherited) return;
    const options = await get(`/runs/${id}/options`);
    inherited = INHERITED.filter((name) => options[name]);
    if (inherited.length)
      hint.append(` It keeps: ${inherited.map((name) => SWITCHES[name].toLowerCase()).join("; ")}.`);
  }

  function onsubmit(event) {
    event.preventDefault();
    acting(send, errors, async () => {
      await prepare();
      const options = Object.fromEntries(inherited.map((name) => [name, true]));
      const started = await post(`/runs/${id}/revise`, { intent: review.words, comments: written(), ...options });
      saveReview(id, {});
      location.hash = `#/runs/${started.run_id}`;
    });
  }

  function submitOnControlEnter(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  }

  /** With `create`, a line that has no comment gets an empty one. `onclose` follows its removal. */
  function box(path, { type, line_number: line, content }, { create, onclose }) {
    const removed = type === "-";
    let comment = review.comments.find((each) => each.path === path && each.line === line && each.removed === removed);
    if (!comment && !create) return null;
    if (!comment) {
      comment = { path, line, removed, code: content.slice(0, LONGEST_CODE).toWellFormed(), text: "" };
      review.comments.push(comment);
    }
    function close() {
      review.comments.splice(review.comments.indexOf(comment), 1);
      element.remove();
      update();
      onclose();
    }
    function oninput({ target }) {
      comment.text = target.value;
      update();
    }
    function onkeydown(event) {
      if (event.key === "Escape" && !comment.text) close();
      submitOnControlEnter(event);
    }
    const field = { rows: 1, maxlength: 10000, "aria-label": `Your comment on line ${line}`, oninput, onkeydown };
    const element = h(
      "div.comment",
      h("textarea", { ...field, placeholder: "What should change here?" }, comment.text),
      h("button.quiet.small", { type: "button", onclick: close }, "Remove"),
    );
    return element;
  }

  words.addEventListener("input", update);
  words.addEventListener("keydown", submitOnControlEnter);
  update();
  return { form, prepare, box, has: (path) => review.comments.some((comment) => comment.path === path) };
}
