"""Measures entity extraction and target identification on model-labelled intents.

usage: measure.py ROWS TREE [-v]

tuning.jsonl is about the source of click 8.1.8, and held_out.jsonl about that of Flask 3.1.0. Tune on the first
only. `-v` lists the misses.
"""

import json
import sys
from pathlib import Path

from orchestrator.impact import ImpactAnalyzer


def main(rows_file: str, tree: str, verbose: str = "") -> None:
    rows = [json.loads(line) for line in Path(rows_file).read_text(encoding="utf-8").splitlines()]
    analyzer = ImpactAnalyzer(tree)
    both = said = labelled = exact = 0
    placed: dict[str, list[bool]] = {"name something": [], "name nothing": []}
    for row in rows:
        answer = analyzer.classify_intent(row["intent"])
        found, wanted = set(answer.entities), set(row["entities"])
        both, said, labelled = both + len(found & wanted), said + len(found), labelled + len(wanted)
        exact += found == wanted
        placed["name something" if wanted else "name nothing"].append(answer.target_module == row["module"])
        if verbose and (found != wanted or answer.target_module != row["module"]):
            print(row["intent"], answer.entities, answer.target_module, sep="\n    ")
    print(f"entities: precision {both}/{said}, recall {both}/{labelled}, intents exactly right {exact}/{len(rows)}")
    for kind, right in placed.items():
        print(f"target module of intents that {kind}: {sum(right)}/{len(right)}")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
