// What was observed to follow from each input. Proposed claims stay in their own pane.

import { get } from "../api.js";
import { h, slot } from "../dom.js";
import { counted, sentence } from "../words.js";
import { claimsPane } from "./claims.js";
import { sureness } from "./proof.js";
import { card, message, paged, pill, testName } from "./widgets.js";

const PREDICATES = {
  "content-changed": ["Changed", "good"],
  "edit-targeted": ["Targeted only", "warn"],
  "validated-by": ["Checked by", "busy"],
};
const PRODUCTS = { commit: "Committed", artifact: "Produced", input: "Planned" };
const PLANNER_PREFIX = /^(Task \S+|Landed run \w+)(?: \(U:.*?\))?: /;
const ORDER = ["change", "validation", "commit", "artifact", "file", "input"];

const plainLabel = (text) => text.replace(/@@ -\S+ \+(\d+)\S* @@/, "from line $1:").replace(PLANNER_PREFIX, "$1: ");
const kindOf = (ref) => ref.split(":")[0];
const rank = (edge) => ORDER.indexOf(kindOf(edge.objectRef));

function observed({ packet, labels }) {
  const edges = Map.groupBy(packet.observedEdges, (edge) => edge.subjectRef);
  const outcomes = new Map(packet.validations.map((each) => [each.ref, each.outcome]));
  const changes = new Map(packet.changeUnits.map((each) => [each.ref, each]));

  function target(ref) {
    if (!changes.has(ref)) return kindOf(ref) === "file" ? h("code", labels[ref]) : message(labels[ref]);
    return [h("code", changes.get(ref).path), " ", h("span.muted", plainLabel(changes.get(ref).summary))];
  }

  function link({ predicate, objectRef: ref, strength, limitations }) {
    const outcome = outcomes.get(ref);
    return h(
      "li.link",
      pill(...(PREDICATES[predicate] ?? [PRODUCTS[kindOf(ref)] ?? sentence(predicate)])),
      h(
        "div",
        target(ref),
        " ",
        outcome && outcome !== "passed" && pill(sentence(outcome), outcome === "failed" ? "bad" : "plain"),
        limitations?.map((text) => h("p.muted", text)),
      ),
      strength !== "observed" && h("span.muted", strength),
    );
  }

  function input({ text, sessionId, sliceRef }, at) {
    const links = (edges.get(sliceRef) ?? []).toSorted((a, b) => rank(a) - rank(b));
    const [prefix, step] = (sessionId.includes("/") && text.match(PLANNER_PREFIX)) || [""];
    const title = step ?? (at ? `Input ${at + 1}` : "Your intent");
    const count = h("span.muted", counted(links.length, "observed link"));
    return card(title, count, h("blockquote.text", text.slice(prefix.length)), paged(links, link, 5));
  }

  const limits =
    packet.limitations.length > 0 &&
    card(
      "What this evidence leaves out",
      null,
      paged(packet.limitations, (text) => h("li", text), 6),
    );
  return [packet.inputs.map(input), limits];
}

/** The files that the run changed, and the tests that speak for them. */
function result({ files, proof, testFiles }) {
  const row = ([label, tone, name]) => h("li.link", pill(label, tone), h("div", testName(name)));
  const rows = (label, tone, names) =>
    names.length > 0 &&
    paged(
      names.map((name) => [label, tone, name]),
      row,
      5,
    );
  return (
    files.length > 0 &&
    card(
      "What came of it",
      proof && proof.level !== "unproven" && pill(...sureness(proof.level)),
      rows("Changed", "good", files),
      proof?.level === "proven" && rows("Proven by", "busy", proof.tests),
      proof?.level === "preserved" && rows("Tested by", "busy", testFiles),
    )
  );
}

export function inputsTab(id, signal) {
  const links = slot("section.stack.observed", (inputs, outcome) => [result(outcome), observed(inputs)]);
  const claims = claimsPane(id, signal);
  links.ariaLabel = "Observed links";
  async function show(run) {
    const inputs = await get(`/runs/${id}/inputs`);
    for (const [ref, label] of Object.entries(inputs.labels)) inputs.labels[ref] = plainLabel(label);
    links.show(inputs, {
      files: run.branch ? run.changed_files : [],
      proof: run.proof,
      testFiles: run.tests?.test_files ?? [],
    });
    await claims.show(inputs);
  }
  return Object.assign(h("div.inputs", links, claims), { show });
}
