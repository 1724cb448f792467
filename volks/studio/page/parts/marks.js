// Marks what differs between two versions of a line.

import { h } from "../dom.js";

/** Marks the words in which `text` differs from its counterpart. */
export function marked(text, other) {
  if (other === undefined || other === text) return text;
  const [ours, theirs] = [text, other].map((line) => line.split(/\b/));
  const most = Math.min(ours.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < most && ours[start] === theirs[start]) start++;
  while (end < most - start && ours.at(-1 - end) === theirs.at(-1 - end)) end++;
  if (!start && !end) return text;
  const part = (from, to) => ours.slice(from, to).join("");
  return [part(0, start), h("mark", part(start, ours.length - end)), part(ours.length - end)];
}
