// The impact graph, and under it the files of the chosen node, each with the reason why it is there.

import { fill, h } from "../dom.js";
import { counted, distance, place } from "../words.js";
import { impactGraph } from "./impact-graph.js";
import { card, paged, pill } from "./widgets.js";

function fileRow(file) {
  const possible = file.certainty === "possible" && pill("Possible");
  const head = [pill(...distance(file.hops)), h("code", file.path), possible, h("span.muted", file.reason)];
  if (!file.via.length) return h("li", h("div.line", head));
  const steps = file.via.map((step) => h("li", h("code", place(step)), " ", step.symbol));
  return h("li", h("details", h("summary.line", head), h("ol.chain", steps)));
}

export function affectedFiles(files) {
  const [picture, caption, list] = [h("div.scroll"), h("span.muted", { role: "status" }), h("div")];
  const search = h("input", { type: "search", placeholder: "Filter by path", "aria-label": "Filter by path" });
  let chosen;

  function showFiles() {
    const wanted = search.value.trim().toLowerCase();
    const shown = (chosen?.files ?? files).filter((file) => file.path.toLowerCase().includes(wanted));
    fill(
      caption,
      counted(shown.length, "file"),
      chosen ? ` in ${chosen.title}` : ". Choose a node to see only its own.",
    );
    fill(list, paged(shown, fileRow, 6));
  }

  function choose(node) {
    chosen = node;
    fill(picture, impactGraph(files, chosen, choose));
    showFiles();
  }

  search.addEventListener("input", showFiles);
  choose();
  return card("Affected files", null, picture, h("div.toolbar", caption, search), list);
}
