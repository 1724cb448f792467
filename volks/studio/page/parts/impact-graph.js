// The affected files by their distance from the change. A crowded column shows folders, so any size stays readable.

import { h } from "../dom.js";
import { counted, distance } from "../words.js";
import { graph } from "./graph.js";

const MOST_NODES = 8;
const DEEPEST_FOLDER = 8;

const folderOf = (path, depth) => `${path.split("/").slice(0, -1).slice(0, depth).join("/") || "."}/`;
const shortened = (folder) => (folder.length > 28 ? folder.replace(/^.*(\/[^/]+\/[^/]+\/)$/, "…$1") : folder);
const columnTitle = (hops) => ["The change", "Direct users"][hops] ?? `${hops} steps away`;

/** As [name, files]: single files if they fit, else the deepest folders that do, else the largest and a rest. */
function grouped(files) {
  if (files.length <= MOST_NODES) return files.map((file) => [file.path, [file]]);
  const byFolder = (depth) => [...Map.groupBy(files, (file) => folderOf(file.path, depth))];
  let depth = 1;
  while (depth < DEEPEST_FOLDER && (byFolder(depth).length === 1 || byFolder(depth + 1).length <= MOST_NODES)) depth++;
  const groups = byFolder(depth).sort((a, b) => b[1].length - a[1].length);
  const rest = groups.length > MOST_NODES ? groups.splice(MOST_NODES - 1) : [];
  groups.sort((a, b) => a[0].localeCompare(b[0]));
  return rest.length ? [...groups, [counted(rest.length, "other folder"), rest.flatMap(([, files]) => files)]] : groups;
}

function nodeOf(hops, [name, files]) {
  const [first] = files;
  const single = files.length === 1;
  const title = single ? first.path : name;
  const possible = files.every((file) => file.certainty === "possible");
  const size = single ? first.path.replace(/[^/]*$/, "") : counted(files.length, "file");
  const detail = [size, possible && "possibly"].filter(Boolean).join(" · ");
  const content = [h("strong", single ? first.path.split("/").at(-1) : shortened(name)), h("small", detail)];
  return { id: `${hops}:${name}`, tone: distance(hops)[1], title, content, files, hops };
}

function edgesOf(nodes) {
  const homes = new Map(nodes.flatMap((node) => node.files.map((file) => [file.path, node])));
  const edges = new Map();
  for (const node of nodes) {
    for (const file of node.files) {
      const used = file.via.map((step) => homes.get(step.path)).find((home) => home?.hops < node.hops);
      if (!used) continue;
      const key = JSON.stringify([used.id, node.id]);
      const edge = edges.get(key) ?? { from: used.id, to: node.id, tone: node.tone, weight: 0, dashed: true };
      edges.set(key, { ...edge, weight: edge.weight + 1, dashed: edge.dashed && file.certainty === "possible" });
    }
  }
  return [...edges.values()];
}

/** `onselect` gets the chosen node, with its `title` and `files`, or undefined. */
export function impactGraph(files, selected, onselect) {
  const columns = [...Map.groupBy(files, (file) => file.hops)]
    .sort(([a], [b]) => a - b)
    .map(([hops, files]) => ({
      title: `${columnTitle(hops)} · ${files.length}`,
      nodes: grouped(files).map((group) => nodeOf(hops, group)),
    }));
  const nodes = columns.flatMap((column) => column.nodes);
  return graph({
    columns,
    edges: edgesOf(nodes),
    nodeHeight: 48,
    selected: selected?.id,
    onselect: (id) => onselect(nodes.find((node) => node.id === id)),
  });
}
