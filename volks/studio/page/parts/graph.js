// Draws nodes in columns, with curves between them. Places are worked out, never measured, so it scales with CSS alone.

import { h } from "../dom.js";

const COLUMN = 100;
const NODE_WIDTH = 80;
const GAP = 10;
// A short column is centred on this much of a tall one, so that it is in sight.
const CENTRED_HEIGHT = 470;

/**
 * columns: [{title, nodes: [{id, tone, title, content}]}], edges: [{from, to, tone, weight, dashed}].
 * Each node is a button. `selected` is a node's id, and `onselect` gets an id, or null for a second press.
 */
export function graph({ columns, edges, nodeHeight, selected, onselect }) {
  const row = nodeHeight + GAP;
  const height = Math.max(...columns.map((column) => column.nodes.length)) * row - GAP;
  const width = columns.length * COLUMN - (COLUMN - NODE_WIDTH);
  const percent = (x) => `${(100 * x) / width}%`;
  const places = new Map();
  columns.forEach(({ nodes }, at) => {
    const top = Math.max(0, Math.min(height, CENTRED_HEIGHT) + GAP - nodes.length * row) / 2;
    nodes.forEach((node, index) => places.set(node.id, { x: at * COLUMN, y: top + index * row }));
  });

  function curve(edge) {
    const [from, to] = [places.get(edge.from), places.get(edge.to)];
    const [x1, y1, x2, y2] = [from.x + NODE_WIDTH, from.y + nodeHeight / 2, to.x, to.y + nodeHeight / 2];
    const bend = (COLUMN - NODE_WIDTH) / 2;
    return h("path", {
      d: `M${x1} ${y1} H${x2 - 2 * bend} C${x2 - bend} ${y1} ${x2 - bend} ${y2} ${x2} ${y2}`,
      "stroke-width": Math.min(6, 1.5 + Math.log2(edge.weight ?? 1) * 0.8),
      "stroke-dasharray": edge.dashed ? "4 4" : null,
      "data-tone": edge.tone,
      "data-faded": Boolean(selected) && selected !== edge.from && selected !== edge.to,
    });
  }

  function button(node) {
    const { x, y } = places.get(node.id);
    const attributes = {
      type: "button",
      title: node.title,
      "aria-pressed": String(node.id === selected),
      "data-key": `node:${node.id}`,
      "data-tone": node.tone,
      "--x": percent(x),
      "--y": `${y}px`,
      onclick: () => onselect(node.id === selected ? null : node.id),
    };
    return h("button.node", attributes, node.content);
  }

  const picture = { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", "aria-hidden": "true" };
  const sizes = {
    "--columns": columns.length,
    "--height": `${height}px`,
    "--node-width": percent(NODE_WIDTH),
    "--node-height": `${nodeHeight}px`,
  };
  const column = ({ title, nodes }, at) => [h("h3", { "--x": percent(at * COLUMN) }, title), nodes.map(button)];
  return h("div.graph", sizes, h("div.canvas", h("svg", picture, edges.map(curve)), columns.map(column)));
}
