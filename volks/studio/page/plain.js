// Volks's messages are written for a terminal and for programs. The page drops their codes, and names its own controls.

export const BREAKS = { REMOVED: "is removed", RENAMED: "is renamed", SIGNATURE_CHANGE: "changes its interface" };

// As in volks/protocol/words.py.
const CODES = [
  [
    /^ERR-007 (REMOVED|RENAMED|SIGNATURE_CHANGE) (\S+) \((.*?)\)\.(?: .*)?$/gs,
    (_, kind, name, path) => `\`${name}\` in ${path} ${BREAKS[kind]}`,
  ],
  [/LOW_CONFIDENCE: \w+ is only \d+% likely\. Review it\./g, "Volks is not sure what kind of change this is."],
  [/taken as a FEATURE/g, "taken as a feature"],
  [/Module not indexed: nothing/g, "Nothing"],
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
