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
/** A file's severity says only how far it is from the change. Each has a name and a tone. */
export const DISTANCES = {
  CRITICAL: ["Target", "target"],
  HIGH: ["Direct", "direct"],
  MEDIUM: ["2 steps", "near"],
  LOW: ["3 steps", "plain"],
};
const LONGEST_TITLE = 140;
const MOST_LISTED = 3;

export const volkName = (alias) => (Object.hasOwn(VOLKS, alias) ? VOLKS[alias] : alias);
export const titleOf = (intent) => intent.trim().split("\n")[0].slice(0, LONGEST_TITLE) || "A message with no intent";
/** A landing's intent is only a list of ids. */
export const headline = ({ intent, landed }) =>
  landed.length ? `Landed ${counted(landed.length, "run")}` : titleOf(intent);
export const isLanding = ({ stage, landed, rejected }) =>
  stage === "landing" || stage === "batch" || landed.length + rejected.length > 0;
export const isOpen = ({ status }) => status === "running" || status === "blocked";
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const sentence = (term) => term.charAt(0).toUpperCase() + term.slice(1).toLowerCase().replace(/[_-]/g, " ");
export const place = ({ path, line }) => (line ? `${path}:${line}` : path);
export const targetName = ({ path, symbol }) => (symbol ? `${path}::${symbol}` : path);
export const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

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
