// The only way in which the page makes elements. A string always becomes a text node, never markup.

// Control characters, and those that reorder text, are spelled out: a diff must read as it runs.
const UNPRINTABLE = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const SVG_TAGS = new Set(["svg", "path"]);

const printable = (text) => text.replace(UNPRINTABLE, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
const isShown = (value) => value !== null && value !== undefined && value !== false;

/** h("a.big", {href, onclick}, ...children). The attributes may be left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes).filter(([, value]) => isShown(value))) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replaces the children. An element with a data-key hands the focus on to its successor. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  const nodes = children.flat(Infinity).filter(isShown);
  element.replaceChildren(...nodes.map((node) => (node instanceof Node ? node : printable(String(node)))));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  return element;
}

/** An element whose show(...data) draws only when the data differ, so that polling disturbs no typing or selection. */
export function slot(selector, draw) {
  const element = h(selector);
  let drawn;
  element.show = (...data) => {
    const now = JSON.stringify(data);
    if (now !== drawn) fill(element, draw(...data));
    drawn = now;
  };
  return element;
}

/** An element whose show(items) draws only the new ones, so that what is open or focused in the others stays so. */
export function keyedList(selector, keyOf, draw) {
  const element = h(selector);
  let rows = new Map();
  element.show = (items) => {
    const next = new Map(items.map((item) => [keyOf(item), rows.get(keyOf(item)) ?? draw(item)]));
    for (const [key, row] of rows) if (!next.has(key)) row.remove();
    [...next.values()].forEach((row, at) => {
      if (element.children[at] !== row) element.insertBefore(row, element.children[at] ?? null);
    });
    rows = next;
  };
  element.isInUse = (item) => {
    const row = rows.get(keyOf(item));
    return row.contains(document.activeElement) || row.querySelector("details[open]") !== null;
  };
  return element;
}
