// What would stand in a run's way, said before it starts.

import { h } from "../dom.js";
import { listed, targetName } from "../words.js";
import { notice, prose } from "./widgets.js";

const HOW_TO_SET =
  "Set `coder_command` in volks.toml to your coding agent, such as `claude`, or set `VOLKS_MODEL`. Then start Studio again.";

/** A list of notices. `oninclude` switches on the option that takes uncommitted changes along. */
export function obstacleNotices({ lacks_agent: lacksAgent, uncommitted }, oninclude) {
  const names = listed(uncommitted.map((target) => `\`${targetName(target)}\``));
  const include = h("button", { type: "button", onclick: oninclude }, "Include my uncommitted changes");
  return [
    lacksAgent &&
      notice(
        "warn",
        "This change needs a model or a coding agent",
        h("p", prose(`Neither is set, so a run would stop at the plan. ${HOW_TO_SET}`)),
      ),
    uncommitted.length > 0 &&
      h(
        "div.notice.split",
        { "data-tone": "warn" },
        h(
          "div",
          h("h3", "Only your uncommitted work has this"),
          h("p", prose(`A run starts from your last commit, which lacks ${names}.`)),
        ),
        include,
      ),
  ];
}
