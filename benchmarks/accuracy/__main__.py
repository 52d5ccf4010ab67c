"""Measure AutoClassifier's accuracy and the truth of its figures. Prints Markdown."""

import argparse
import warnings
from pathlib import Path

from benchmarks.accuracy import buying, habits, kinds, scorecard

PARTS = {
    "scorecard": scorecard.run,
    "text": kinds.run_text,
    "kinds": kinds.run,
    "habits": habits.run,
    "suggest": buying.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="folder of stored sets")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--draws", type=int, default=3, help="draws of labels for each set")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in args.only:
        print(f"\n## {name}", flush=True)
        PARTS[name](args.data, args.draws)


if __name__ == "__main__":
    main()
