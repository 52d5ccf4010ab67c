"""The estimator that ``--method`` describes. The text is parsed, and never run."""

import ast
import difflib
import inspect
from argparse import Namespace
from typing import Any

from sklearn.utils import all_estimators

import fewlabel

from ..tables import listed, name_key
from ._inputs import Problem, named_columns

_OUR_CLASSES = [name for name in dir(fewlabel) if name[0].isupper()]
_NOT_METHODS = {"LabeledKFold", "Report", "TableEncoder"}


def build_model(method: str, problem: Problem, args: Namespace) -> Any:
    """An estimator that takes the raw table, and assesses itself."""
    estimator = parse_method(method)
    views = read_views(problem, args)
    own = estimator.get_params(deep=False)
    common = {"random_state": args.seed, "n_jobs": args.jobs}
    estimator.set_params(**{k: v for k, v in common.items() if k in own and own[k] is None})
    if views and "views" not in own:
        raise ValueError(
            f"{type(estimator).__name__} does not use views. Leave out --view, or choose a method "
            "such as CoTraining."
        )
    if isinstance(own.get("views"), list) and not views:  # written in the method's own brackets
        views = own["views"]
        estimator.set_params(views=type(estimator)().views)
    settings = {"views": views, "embedding": args.embedding, "verbose": args.verbose}
    if isinstance(estimator, fewlabel.AutoClassifier):
        return estimator.set_params(**{name: value for name, value in settings.items() if value})
    from ..auto import Assessed

    _number_the_classes(estimator, problem)
    return Assessed(estimator, random_state=args.seed, **settings)


def read_views(problem: Problem, args: Namespace) -> list[list[str]] | None:
    """The columns of each ``--view``."""
    views = [named_columns(problem.sheet, [view]) for view in getattr(args, "view", None) or []]
    if len(views) == 1:
        raise ValueError("Co-training needs two views or more: repeat --view for each.")
    if unused := [name for view in views for name in view if name not in problem.X]:
        raise ValueError(f"--view names {listed(unused)}, which is the target or is ignored.")
    return views or None


def parse_method(text: str) -> Any:
    """Build an estimator from its name, or from a call such as "SelfTraining(threshold=0.9)"."""
    name, bracket, rest = text.strip().partition("(")
    ours = [n for n in _OUR_CLASSES if n not in _NOT_METHODS]
    name = "AutoClassifier" if _key(name) == "auto" else name.strip()
    if _key(name) in map(_key, ours) or name not in _theirs("classifier"):
        name = _match(name, ours, "method")
    try:
        call = ast.parse(f"{name}({rest if bracket else ')'}", mode="eval").body
    except SyntaxError:
        call = None
    if not isinstance(call, ast.Call):
        raise ValueError(f'Cannot read --method {text!r}. Write it like "{name}(option=value)".')
    return _build(call)


def _number_the_classes(estimator: Any, problem: Problem) -> None:
    """An assessed estimator sees classes as 0, 1 and so on, so its dicts must name them so."""
    cells = problem.sheet.cells.clear()  # of a folder, only the counts of the labels are at hand
    is_numbered = (
        problem.target in cells and problem.rule.apply(cells[problem.target]).dtype.is_integer()
    )
    classes = sorted(problem.rule.counts, key=int if is_numbered else str)
    codes = {name_key(label): code for code, label in enumerate(classes)}
    for name, value in estimator.get_params().items():
        if not isinstance(value, dict):
            continue
        if name == "seeds":
            raise ValueError("--method cannot take seeds. Label a row for each seed instead.")
        if unknown := [key for key in value if name_key(key) not in codes]:
            raise ValueError(f"{name} names {listed(unknown)}. The classes are {listed(classes)}.")
        estimator.set_params(**{name: {codes[name_key(key)]: value[key] for key in value}})


def _build(node: ast.expr) -> Any:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return _construct(_estimator_class(node.func.id), node)
    if isinstance(node, ast.List | ast.Tuple):
        items = [_build(item) for item in node.elts]
        return items if isinstance(node, ast.List) else tuple(items)
    if isinstance(node, ast.Dict) and all(node.keys):
        pairs = zip(node.keys, node.values, strict=True)
        return {str(key and _build(key)): _build(value) for key, value in pairs}
    if isinstance(node, ast.Name):  # a shell eats the quotes around a word
        return {"true": True, "false": False, "none": None}.get(node.id, node.id)
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        raise ValueError(
            f"--method takes numbers, words, lists and estimators, not {ast.unparse(node)}."
        ) from None


def _construct(kind: type, call: ast.Call) -> Any:
    names = list(inspect.signature(kind).parameters)
    what = f"parameter of {kind.__name__}"
    options = {_match(str(given.arg), names, what): _build(given.value) for given in call.keywords}
    try:
        return kind(*map(_build, call.args), **options)
    except TypeError as error:
        raise ValueError(f"--method: {error}.") from error


def _estimator_class(name: str) -> type:
    if name in _OUR_CLASSES:
        return getattr(fewlabel, name)
    theirs = _theirs()
    return theirs[_match(name, list(theirs), "scikit-learn estimator")]


def _theirs(kind: str | None = None) -> dict[str, type]:
    """scikit-learn's estimators, which take a while to import."""
    return dict(all_estimators(kind))


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()


def _match(name: str, choices: list[str], what: str) -> str:
    by_key = {_key(choice): choice for choice in choices}
    if _key(name) in by_key:
        return by_key[_key(name)]
    close = difflib.get_close_matches(_key(name), by_key, n=1)
    advice = (
        f"Did you mean {by_key[close[0]]}?" if close else f"Choose among {listed(choices, 30)}."
    )
    raise ValueError(f"{name!r} is not a {what}. {advice}")
