// Volks's messages are written for a terminal and for programs. The page drops their codes, and names its own controls.

// As in volks/protocol/words.py.
export const BREAKS = {
  REMOVED: "is removed",
  RENAMED: "is renamed",
  SIGNATURE_CHANGE: "changes its interface",
  BROKEN_USE: "is used in a way that cannot work",
};
const CODES = [
  [
    /^ERR-007 ([A-Z_]+) (\S+) \((.*?)\)\.(?: .*)?$/gs,
    (_, kind, name, path) => `\`${name}\` in ${path} ${BREAKS[kind]}`,
  ],
  [/Module not indexed: nothing in /g, "Nothing in "],
  [/Module not indexed: /g, ""],
];
// Each has its neighbouring words, since a person's or an agent's text may name a flag too.
const FLAGS = [
  [/ Choose one with --target PATH::NAME\./g, ""],
  [/(?:give|with) --target(?: PATH::NAME)?/g, "give a target"],
  [/--include-uncommitted takes/g, "the option “Include my uncommitted changes” takes"],
  [/--allow-breaking would/g, "the option “Allow breaking changes” would"],
  [/--deprecate marks/g, "a deprecation marks"],
  [/or pass --coder-command/g, "or `coder_command` in volks.toml"],
  [/give one with --test-command/g, "set `test_command` in volks.toml"],
  [/name another with --into/g, "name another under “Into branch”"],
  [/--fork pushes/g, "“Push to my fork” pushes"],
  [/, or build the packet with --batch/g, ""],
  [/`volks revise \S+ --from-review`/g, "“Revise from its review”"],
  [/`volks land \S+ --onto (\S+)`/g, "landing it onto `$1`, from Runs,"],
  [/`volks land` tests/g, "Landing tests"],
];

export const plain = (message) => [...CODES, ...FLAGS].reduce((text, [from, to]) => text.replace(from, to), message);
