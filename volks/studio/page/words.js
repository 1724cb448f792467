// The API's terms as people say them.

export const VOLKS = {
  "U:BA": "Analyst",
  "U:PM": "Manager",
  "U:Ar": "Architect",
  "U:Cd": "Coder",
  "U:Qa": "QA",
  "U:Ox": "You",
};

export const KINDS = {
  NEW_REQUIREMENT: "Requirement",
  NEW_SPEC: "Specification",
  FEATURE: "Feature",
  BUGFIX: "Bug fix",
  REFACTOR: "Refactoring",
};
const DISTANCES = [
  ["Target", "target"],
  ["Direct", "direct"],
  ["2 steps", "near"],
];
const LONGEST_TITLE = 140;
const MOST_LISTED = 3;

export const volkName = (alias) => (Object.hasOwn(VOLKS, alias) ? VOLKS[alias] : alias);
export const titleOf = (intent) => intent.trim().split("\n")[0].slice(0, LONGEST_TITLE) || "A message with no intent";
const runsToLand = ({ queued, landed, rejected }) => queued.length + landed.length + rejected.length;
export const isLanding = (run) => run.stage === "batch" || runsToLand(run) > 0;
export const isOpen = ({ status }) => status === "running" || status === "blocked";
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const sentence = (term) => term.charAt(0).toUpperCase() + term.slice(1).toLowerCase().replace(/[_-]/g, " ");
export const place = ({ path, line }) => (line ? `${path}:${line}` : path);
export const targetName = ({ path, symbol }) => (symbol ? `${path}::${symbol}` : path);
export const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** How far a file is from the change, as [name, tone]. */
export const distance = (hops) => DISTANCES[hops] ?? [`${hops} steps`, "plain"];

/** A landing's intent is only a list of ids. */
export function headline(run) {
  const [landed, all] = [run.landed.length, runsToLand(run)];
  if (!all) return titleOf(run.intent);
  if (!landed) return `Land ${counted(all, "run")}`;
  return landed < all ? `Landed ${landed} of ${all} runs` : `Landed ${counted(all, "run")}`;
}

export function listed(names) {
  const more = names.length - MOST_LISTED;
  return names.slice(0, MOST_LISTED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** Empty if nothing is known to have been spent. */
export function spent({ tokens, cost }) {
  const dollars = cost < 0.01 ? "under $0.01" : cost?.toLocaleString("en-US", { style: "currency", currency: "USD" });
  return [tokens > 0 && counted(tokens, "token"), cost > 0 && dollars].filter(Boolean).join(" · ");
}

export function duration(seconds) {
  if (seconds < 60) return `${seconds.toFixed(1)}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${Math.floor(seconds % 60)}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}
