// The API's terms as people say them.

export const VOLKS = {
  "U:BA": "Analyst",
  "U:PM": "Manager",
  "U:Ar": "Architect",
  "U:Cd": "Coder",
  "U:Qa": "QA",
  "U:Ox": "You",
};

export const isOpen = ({ status }) => status === "running" || status === "blocked";
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const sentence = (term) => term.charAt(0).toUpperCase() + term.slice(1).toLowerCase().replace(/[_-]/g, " ");
export const place = ({ path, line }) => (line ? `${path}:${line}` : path);
export const targetName = ({ path, symbol }) => (symbol ? `${path}::${symbol}` : path);
export const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function duration(seconds) {
  if (seconds < 60) return `${seconds.toFixed(1)}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${Math.floor(seconds % 60)}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}
