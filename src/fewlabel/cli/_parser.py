"""The command's options and help. Nothing slow may be imported here."""

import argparse
from pathlib import Path
from typing import Any, NoReturn

_OVERVIEW = """\
examples:
  fewlabel suggest mail.csv --target kind           which rows should I label first?
  fewlabel label mail.csv --target kind             fill the blank cells of 'kind'
  fewlabel label mail.csv --target kind --report report.html --save mail.model
  fewlabel predict mail.model new-mail.csv          label another file
  fewlabel compare mail.csv --target kind           which method suits my table?

Files may be CSV, TSV, Excel (.xlsx), Parquet or JSON Lines. With fewlabel[dask], `label` and
`predict` also take a folder or a quoted pattern of CSV or Parquet parts.
`fewlabel COMMAND --help` lists a command's options."""

_LABEL = """\
A copy of the file is written, with every cell as it was and three more columns:
  COLUMN_filled      your label, or else the predicted one
  COLUMN_confidence  the chance that it is right, from 0 to 1
  COLUMN_status      given, doubted (check your label), predicted or unsure
Type more labels into COLUMN in that copy, and run the command on it again.

examples:
  fewlabel label mail.csv --target kind
  fewlabel label book.xlsx --sheet Orders --target risk --ignore name,notes -o done.xlsx
  fewlabel label parts/ --target kind -o done/
  fewlabel label mail.csv --target kind --unlabeled "?" --min-confidence 0.9
  fewlabel label mail.csv --target kind --method CoTraining --view subject --view body
  fewlabel label cells.csv --target type --method "LabelSpreading(n_neighbors=20)\""""

_PREDICT = """\
Columns are matched by name. The same three columns are added as by `label`.

example:
  fewlabel predict mail.model new-mail.csv -o new-mail.xlsx"""

_SUGGEST = """\
The file needs no labels yet, nor even the target column.

examples:
  fewlabel suggest mail.csv --target kind -n 30
  fewlabel suggest mail.csv --target kind -o to-label.xlsx
  fewlabel suggest mail.csv --target kind --strategy random"""

_COMPARE = """\
Each method is tested on the same held-out labels.

examples:
  fewlabel compare mail.csv --target kind
  fewlabel compare mail.csv --target kind --method NaiveBayesEM --method SelfTraining"""

_METHOD = 'an estimator, such as SelfTraining or "SelfTraining(threshold=0.9)"'
_STRATEGIES = ("auto", "committee", "margin", "representative", "random")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See `{self.prog} --help`.\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"fewlabel {version('fewlabel')}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    """The parser of all four commands."""
    parser = _Parser(
        prog="fewlabel",
        description="Fill the blank labels of a table from the few that you typed.",
        epilog=_OVERVIEW,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, usage, purpose, details, add_options in [
        ("label", "", "fill the blanks, and say how far to trust them", _LABEL, _add_label),
        ("predict", "MODEL FILE", "label another file with a saved model", _PREDICT, _add_predict),
        ("suggest", "", "pick the rows most worth labeling next", _SUGGEST, _add_suggest),
        ("compare", "", "test several methods on your table", _COMPARE, _add_compare),
    ]:
        command = commands.add_parser(
            name,
            usage=f"fewlabel {name} {usage or 'FILE --target COLUMN'} [options]",
            help=purpose,
            description=f"{purpose.capitalize()}.",
            epilog=details,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        add_options(command)
        command.add_argument("--json", action="store_true", help="print JSON, for scripts")
        _add_reading(command.add_argument_group("if the file is misread"))
    return parser


def _add_label(command: argparse.ArgumentParser) -> None:
    _add_learning(command)
    _add_results(command)
    add = command.add_argument
    add("--report", type=_page, metavar="R.html", help="also write a report, for a browser")
    add("--save", type=Path, metavar="MODEL", help="also save the model, for `predict`")
    add("--method", default="auto", metavar="NAME", help=f"{_METHOD}; by default a blend")
    _add_views(command)


def _add_predict(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("model", type=Path, metavar="MODEL", help="a model that `label --save` wrote")
    add("file", type=Path, metavar="FILE", help="the table to label")
    add("-t", "--target", metavar="COLUMN", help="the label column, if not the model's")
    add("--jobs", type=_count, default=-1, metavar="N", help="workers for a folder (default: all)")
    _add_results(command)


def _add_suggest(command: argparse.ArgumentParser) -> None:
    _add_learning(command)
    add = command.add_argument
    add("-n", type=_count, default=20, help="how many rows (default: 20)")
    add(
        "--strategy",
        choices=_STRATEGIES,
        default="auto",
        metavar="NAME",
        help=f"{', '.join(_STRATEGIES)}; random rows give a fair check of the accuracy",
    )
    add("-o", "--output", type=Path, metavar="OUT", help="write a copy with those rows numbered")


def _add_compare(command: argparse.ArgumentParser) -> None:
    _add_learning(command)
    command.add_argument(
        "--method", action="append", metavar="NAME", help=f"{_METHOD}; repeat it for each"
    )
    _add_views(command)


def _add_learning(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("file", type=Path, metavar="FILE", help="a CSV, TSV, Excel, Parquet or JSON Lines table")
    add("-t", "--target", required=True, metavar="COLUMN", help="the column of labels and blanks")
    add("--ignore", action="append", default=[], metavar="A,B", help="columns not to learn from")
    add(
        "--embedding",
        metavar="MODEL",
        help="also read texts with a language model: a folder, or a name to download, such as "
        "Xenova/all-MiniLM-L6-v2 (needs fewlabel[text])",
    )
    add("--trust-target", action="store_true", help="accept a target with very many classes")
    add("--seed", type=_seed, default=0, metavar="N", help="for random choices (default: 0)")
    add("--jobs", type=_count, default=-1, metavar="N", help="processor cores (default: all)")


def _add_results(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help="the file to write, in any of the formats (default: NAME.labeled.csv beside NAME.csv)",
    )
    add(
        "--min-confidence",
        type=_share,
        default=0.0,
        metavar="P",
        help="call a prediction unsure below this, such as 0.9",
    )
    add(
        "--scheduler",
        metavar="ADDRESS",
        help="a running Dask cluster, for a folder of parts (default: start one on this machine)",
    )


def _add_views(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--view",
        action="append",
        metavar="A,B",
        help="columns that tell the class by themselves, for co-training; repeat it for each view",
    )


def _add_reading(group: Any) -> None:
    add = group.add_argument
    add(
        "--unlabeled",
        action="append",
        metavar="MARK",
        help='what stands for "no label" besides a blank, such as NA; "" for nothing else',
    )
    add("--sheet", metavar="NAME", help="the sheet of a workbook, by name or number")
    add("--header-row", type=_count, metavar="N", help="the row that holds the column names")
    add("--separator", type=_separator, metavar="CHAR", help='between cells, such as ";" or tab')
    add("--encoding", type=_encoding, metavar="NAME", help="such as cp1251 or shift_jis")
    add("--decimal", type=_decimal, metavar="MARK", help="point for 1,234.5 or comma for 1.234,5")
    add("--dates", choices=("dmy", "mdy"), help="whether 01/02/2024 has the day or month first")


def _require(condition: object, wanted: str, text: str) -> None:
    if not condition:
        raise argparse.ArgumentTypeError(f"give {wanted}, not {text!r}")


def _count(text: str) -> int:
    _require(text.isdecimal() and int(text) > 0, "a whole number above 0", text)
    return int(text)


def _seed(text: str) -> int:
    _require(text.isdecimal() and int(text) < 2**32, "a whole number from 0 to 4294967295", text)
    return int(text)


def _share(text: str) -> float:
    number = text.removesuffix("%").replace(",", ".")
    is_number = number.replace(".", "", 1).isdecimal()
    share = float(number) / (100 if text.endswith("%") else 1) if is_number else -1
    _require(0 <= share <= 1, "a number from 0 to 1, such as 0.9", text)
    return share


def _page(text: str) -> Path:
    _require(Path(text).suffix.lower() in ("", ".html", ".htm"), "a name that ends in .html", text)
    return Path(text)


def _separator(text: str) -> str:
    separator = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";"}.get(text, text)
    is_usable = len(separator) == 1 and separator.isascii() and separator not in '"\r\n'
    _require(is_usable, "one character or the word tab", text)
    return separator


def _decimal(text: str) -> str:
    mark = {"point": ".", "comma": ","}.get(text, text)
    _require(mark in (".", ","), "point or comma", text)
    return mark


def _encoding(text: str) -> str:
    try:
        "".encode(text)
    except LookupError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a known encoding") from None
    return text
