"""Learn AutoClassifier's priors across data sets, and check them on sets that were left out.

Each candidate's opinions are cached, so after a change to one, delete its folder in the cache.
"""

import argparse
import json
import pickle
import warnings
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import least_squares, minimize
from scipy.special import softmax

from benchmarks.corpus import DataSet, data_sets
from fewlabel import TableEncoder, auto
from fewlabel.auto import _blend, _estimate, _layout
from fewlabel.auto._candidates import CANDIDATES
from fewlabel.auto._panel import Panel, consult
from fewlabel.auto._sample import draw_sample

_ROWS_KEPT, _ROWS_FITTED, _N_FOLDS = 800, 250, 4
# Between the log loss, at 0, and the expected error, at 1.
_BOUNDEDNESS = 0.65
_PENALTY, _OMEN_PENALTY = 4e-4, 0.3
_COVERAGE = 0.915


@dataclass
class Trial:
    """One draw of labels: what the candidates said, and the truth."""

    name: str
    family: str
    kind: str
    budget: int
    panel: Panel
    truth: np.ndarray
    n_unlabeled: int

    @property
    def weight(self) -> float:
        return 0.6 if self.name.startswith("+") else 1.0


def run_trials(data_set: DataSet, cache: Path, n_draws: int) -> list[Trial]:
    """Ask each candidate about each draw, unless the cache has its answer."""
    paths = {name: cache / name / f"{data_set.name}.pickle" for name in CANDIDATES}
    if missing := {name: CANDIDATES[name] for name, path in paths.items() if not path.exists()}:
        X, encoder = data_set.X, None
        if isinstance(X, pl.DataFrame):
            encoder = TableEncoder(embedding=data_set.embedding)
            X = encoder.fit_transform(X)
        draws = data_set.draws(n_draws)
        found = [_trials(data_set, X, encoder, draw, missing) for draw in draws]
        for name in missing:
            paths[name].parent.mkdir(parents=True, exist_ok=True)
            paths[name].write_bytes(pickle.dumps([each[name] for each in found if name in each]))
    stored = filter(None, (pickle.loads(path.read_bytes()) for path in paths.values()))
    return [_joined(parts) for parts in zip(*stored, strict=True)]


def _trials(data_set: DataSet, X, encoder, draw, candidates) -> dict[str, dict]:
    kind, budget, y = draw
    sample = draw_sample(X, y, np.random.RandomState(0))
    given = [np.arange(X.shape[1])[view] for view in data_set.views or []]
    views = _layout.find_views(sample.X, encoder, given)
    groups, found = _layout.fit_views(sample.X, views, sample.n_classes), {}
    truth = data_set.truth[sample.rows[len(sample.codes) :]]
    for name, candidate in candidates.items():
        panel = consult(sample, groups, {name: candidate}, seed=int(y.argmax()))[0]
        if panel.seats:
            panel.scores = panel.scores[:, :_ROWS_KEPT].astype(np.float16)
            facts = data_set.name, data_set.family, kind, budget
            found[name] = vars(Trial(*facts, panel, truth[:_ROWS_KEPT], len(truth)))
    return found


def _joined(parts: tuple[dict, ...]) -> Trial:
    panels = [part["panel"] for part in parts]
    panel = replace(
        panels[0],
        seats=[seat for each in panels for seat in each.seats],
        scores=np.concatenate([each.scores for each in panels], dtype=np.float32),
        held_out=np.concatenate([each.held_out for each in panels]),
    )
    return Trial(**parts[0] | {"panel": panel})


def learn_blend(trials: list[Trial]) -> dict[str, float]:
    """Minimize a smooth form of the error on the unlabeled rows."""
    places: dict[str, int] = {}

    def design(terms: dict, shape: tuple) -> tuple[np.ndarray, np.ndarray]:
        columns = [np.broadcast_to(term, shape).ravel() for term in terms.values()]
        return np.array([places.setdefault(name, len(places)) for name in terms]), np.array(columns)

    prepared = []
    for trial in trials:
        panel, truth = trial.panel, trial.truth[:_ROWS_FITTED]
        merits = _blend.row_merits(panel).mean(axis=2, keepdims=True)
        designs = (
            design(_blend.weight_terms(panel, merits), (len(panel.seats), 1)),
            design(_blend.sharpness_terms(panel), (1,)),
            design(_blend.offset_terms(panel, panel.counts[None], merits), (1, len(panel.counts))),
        )
        scores = panel.scores[:, : len(truth)].transpose(0, 2, 1).reshape(len(panel.seats), -1)
        prepared.append((trial.weight, designs, scores, truth))
    is_shared = np.array([name.split(":")[0] not in CANDIDATES for name in places])
    penalties = _PENALTY * np.where(is_shared, 0.02, 1)
    total = sum(trial.weight for trial in trials)

    def objective(theta: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = penalties @ theta**2, 2 * penalties * theta
        for weight, designs, scores, truth in prepared:
            own, slopes = _loss(*(theta[at] @ terms for at, terms in designs), scores, truth)
            loss += weight / total * own
            for (at, terms), slope in zip(designs, slopes, strict=True):
                gradient[at] += weight / total * (terms @ slope)
        return loss, gradient

    # In these units the shared terms, which are lightly penalized, converge with the others.
    units = np.where([name.startswith("weight") for name in places], 3, np.where(is_shared, 0.3, 1))

    def scaled(theta: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = objective(theta * units)
        return 100 * loss, 100 * gradient * units

    options = {"maxiter": 40}
    best = minimize(scaled, np.zeros(len(places)), jac=True, method="L-BFGS-B", options=options).x
    return dict(zip(places, (best * units).tolist(), strict=True))


def _loss(log_weights, log_sharpness, offsets, scores, truth) -> tuple[float, tuple]:
    """One trial's loss, and its gradient in each of the first three arguments."""
    weights, sharpness = softmax(log_weights).astype(np.float32), float(np.exp(log_sharpness[0]))
    mixed = (sharpness * weights @ scores).reshape(len(offsets), -1)
    slopes, rows = (
        softmax(mixed + offsets[:, None].astype(np.float32), axis=0),
        np.arange(len(truth)),
    )
    credit = slopes[truth, rows] ** _BOUNDEDNESS
    slopes[truth, rows] -= 1
    slopes *= credit / len(truth)
    by_seat = sharpness * (scores @ slopes.ravel())
    along = weights @ by_seat
    gradients = weights * (by_seat - along), np.array([along]), slopes.sum(axis=1)
    return (1 - credit.mean(dtype=np.float64)) / _BOUNDEDNESS, gradients


def observe(trials: list[Trial], priors: dict[str, float]) -> pl.DataFrame:
    """Each trial's true accuracy beside the evidence of it, for the blend and for its baseline."""
    rows = []
    for trial in trials:
        facts = {k: getattr(trial, k) for k in ("name", "kind", "budget", "weight", "n_unlabeled")}
        is_forest = [seat.name == "random forest" for seat in trial.panel.seats]
        facts["forest"] = np.mean(trial.panel.scores[is_forest][0].argmax(axis=1) == trial.truth)
        for of, panel in {"accuracy": trial.panel, "baseline": trial.panel.supervised()}.items():
            blended = _blend.blend(panel, priors)
            true = np.mean(blended.logits.argmax(axis=1) == trial.truth)
            evidence = _estimate.gather_evidence(blended, panel.codes)._asdict()
            rows.append(facts | evidence | {"of": of, "true": true})
    return pl.DataFrame(rows)


def learn_estimate(seen: pl.DataFrame) -> dict[str, float]:
    """Fit the estimate by robust least squares, and its interval to the wanted coverage."""
    priors = {"interval: base": 1.0, "interval: labels": 1.0}
    for of in ("baseline", "accuracy"):
        rows = seen.filter(of=of)
        names = [f"{of}: {name}" for name in ("strength", "ease", *_estimate.OMENS)]
        weights, true = rows["weight"].to_numpy(), rows["true"].to_numpy()
        evidence = _evidence(rows)
        # With more labels a miss is smaller, and counts for more.
        weights = weights * evidence.n_judged.clip(0, 200) ** 0.25

        def misses(theta, names=names, evidence=evidence, of=of, weights=weights, true=true):
            mean = _estimate.posterior(evidence, dict(zip(names, theta, strict=True)), of)
            return np.r_[weights * (mean - true), _OMEN_PENALTY * theta[3:]]

        start = np.r_[3.5, 1, np.zeros(len(_estimate.OMENS))]
        best = least_squares(misses, start, loss="soft_l1", f_scale=0.1).x
        priors |= zip(names, best.tolist(), strict=True)
    options, trust = [], rows["weight"].to_numpy() ** 2
    for base in np.arange(0, 10, 0.5):
        for labels in np.arange(0.5, 1.01, 0.05):
            tried = priors | {"interval: base": base, "interval: labels": labels}
            _, low, high = estimated(rows, tried)
            covered = (low <= true) & (true <= high)
            many = rows["n_judged"].to_numpy() > 60
            if min(np.average(covered[g], weights=trust[g]) for g in (many, ~many)) >= _COVERAGE:
                options.append((np.mean(high - low), tried))
    return min(options, key=lambda option: option[0])[1]


def estimated(rows: pl.DataFrame, priors: dict[str, float], of: str = "accuracy") -> tuple:
    """The estimated accuracy of each row's trial, and its interval's ends."""
    evidence = _evidence(rows)
    mean = _estimate.posterior(evidence, priors, of)
    worth = _estimate.worth_of(evidence, mean, priors)
    return mean, *_estimate.with_interval(mean, worth, rows["n_unlabeled"].to_numpy())


def _evidence(rows: pl.DataFrame) -> _estimate.Evidence:
    return _estimate.Evidence(*(rows[name].to_numpy() for name in _estimate.Evidence._fields))


def leave_sets_out(trials: list[Trial]) -> pl.DataFrame:
    """Observe each family of sets under a blend that was learned without it."""
    families = list(dict.fromkeys(trial.family for trial in trials))
    seen = []
    for fold in range(_N_FOLDS):
        held = families[fold::_N_FOLDS]
        priors = learn_blend([trial for trial in trials if trial.family not in held])
        tested = [trial for trial in trials if trial.family in held]
        seen.append(observe(tested, priors).with_columns(fold=fold))
    return pl.concat(seen)


def report(seen: pl.DataFrame) -> None:
    """Print the figures on left-out sets, with the estimate also learned without them."""
    parts = []
    for fold in range(_N_FOLDS):
        rows = seen.filter(of="accuracy", fold=fold)
        mean, low, high = estimated(rows, learn_estimate(seen.filter(pl.col("fold") != fold)))
        parts.append(rows.with_columns(mean=mean, low=low, high=high))
    true = pl.col("true")
    figures = {
        "error": 1 - true,
        "forest": 1 - pl.col("forest"),
        "bias": pl.col("mean") - true,
        "miss": (pl.col("mean") - true).abs(),
        "covered": true.is_between("low", "high"),
        "width": pl.col("high") - pl.col("low"),
    }
    means = {name: (100 * figure.mean()).round(1) for name, figure in figures.items()}
    rows = pl.concat(parts).with_columns(scorecard=~pl.col("name").str.starts_with("+"))
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_formatting="ASCII_MARKDOWN"):
        usual = rows.filter(pl.col("budget") <= 20, kind="random")
        print(usual.group_by("name").agg(**means).sort("name"))
        keys = ["scorecard", "kind", "budget"]
        print(rows.group_by(keys).agg(**means).sort(keys))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--draws", type=int, default=4)
    parser.add_argument("--write", action="store_true", help="replace the package's priors")
    args = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    trials = [t for each in data_sets(args.data) for t in run_trials(each, args.cache, args.draws)]
    seen = leave_sets_out(trials)
    report(seen)
    if args.write:
        priors = learn_blend(trials) | learn_estimate(seen)
        text = json.dumps({name: round(value, 3) for name, value in priors.items()}, indent=1)
        (Path(auto.__file__).parent / "priors.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
