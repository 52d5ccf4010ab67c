"""Repeat the papers' experiments, and print our figures beside the published ones."""

import argparse
from functools import partial
from pathlib import Path

from benchmarks.papers import blum_mitchell, nigam_ghani, three_kinds, word_senses


def main() -> None:
    names = ["blum_mitchell", "nigam_ghani", "three_kinds", "word_senses"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds papers/ and views/")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument(
        "--plot", type=Path, default=Path("webkb-rounds.png"), help="for WebKB's error by round"
    )
    args = parser.parse_args()
    first = partial(blum_mitchell.main, plot=args.plot)
    runs = dict(
        zip(names, [first, nigam_ghani.main, three_kinds.main, word_senses.main], strict=True)
    )
    for name in args.only:
        print(f"\n## {name}")
        runs[name](args.data)


if __name__ == "__main__":
    main()
