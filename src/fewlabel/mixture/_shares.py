"""Estimating each class's share of the unlabeled rows, and holding EM to it."""

from dataclasses import dataclass

import numpy as np

from ..core import Floats, Ints, class_shares, one_hot

# Labels added to each class, since ten random ones can be far from the true shares.
_PRIOR_LABELS = 4
_TOLERANCE = 1e-3
_NEWTON_STEPS = 30
# The offset at which most of a share's slack is used up.
_SOFTNESS = 0.3
# The spread of a typical row's log scores, once they are brought to one temperature.
_SCORE_SPREAD = 3


def posteriors(scores: Floats) -> tuple[Floats, Floats]:
    """Turn log scores, one row a component, into probabilities; and give each column's log sum."""
    top = scores.max(axis=0)
    probabilities = np.exp(scores - top)
    totals = probabilities.sum(axis=0)
    probabilities /= totals
    return probabilities, top + np.log(totals)


@dataclass(frozen=True)
class Shares:
    """Each class's share of the unlabeled rows, and how far EM may stray from it.

    They are held by adding an offset to each class's log scores. That is the E step under a
    constraint on the mean posterior (Ganchev et al., 2010), with the offsets as dual variables.
    """

    target: Floats
    slack: Floats

    def price(self, offsets: Floats) -> float:
        """The term of the dual that does not depend on the rows."""
        return self.slack @ np.hypot(offsets, _SOFTNESS) - self.target @ offsets

    def offsets(self, scores: Floats, start: Floats) -> Floats:
        """Minimize the dual by damped Newton steps, given log scores with one row a class.

        Rescaling the probabilities in turn would crawl where they are all but 0 or 1.
        """

        def evaluate(offsets: Floats) -> tuple[Floats, float]:
            probabilities, log_totals = posteriors(scores + offsets[:, None])
            return probabilities, log_totals.mean() + self.price(offsets)

        offsets, damping = start, 0.1
        probabilities, cost = evaluate(offsets)
        for _ in range(_NEWTON_STEPS):
            current, give = probabilities.mean(axis=1), self.slack / np.hypot(offsets, _SOFTNESS)
            slope = current - self.target + give * offsets
            if (gap := np.abs(slope).max()) < _TOLERANCE:
                break
            overlap = probabilities @ probabilities.T / scores.shape[1]
            curvature = np.diag(current + give + damping * gap + 1e-9) - overlap
            trial = offsets - np.linalg.solve(curvature, slope)
            trial_probabilities, trial_cost = evaluate(trial)
            if trial_cost < cost:
                offsets, probabilities, cost = trial, trial_probabilities, trial_cost
                damping /= 4
            else:
                damping *= 16
        return offsets


def estimate_shares(held_out: Floats, codes: Ints, unlabeled: Floats) -> tuple[Floats, Floats]:
    """Correct the labels' class shares by how the unlabeled rows score; give standard errors too.

    The mean score of the unlabeled rows is a blend, by the true shares, of the mean scores of each
    class's held-out rows. That is a noisy linear measurement of the shares, and is weighed against
    the labels' own shares as in a Kalman filter. If the two clash, the labels were no random
    sample (someone labeled ten of each, say), and count for less.

    ``held_out`` and ``unlabeled`` are log scores with one row a class.
    """
    n_classes = len(held_out)
    shares = class_shares(codes, n_classes, smoothing=_PRIOR_LABELS)
    doubt = (np.diag(shares) - np.outer(shares, shares)) / len(codes)
    if len(codes) < 2 * n_classes:
        return shares, np.sqrt(doubt.diagonal())
    temperature = np.median(unlabeled.std(axis=0)) / _SCORE_SPREAD + 1e-12
    known, unknown = (posteriors(scores / temperature)[0] for scores in (held_out, unlabeled))
    members = one_hot(codes, n_classes)
    sizes = members.sum(axis=0)
    means = known @ members / sizes
    residuals = known - means[:, codes]
    noise = (residuals * np.square(shares / sizes)[codes]) @ residuals.T
    # A few labels understate the noise in some directions, and may show none at all.
    noise += np.eye(n_classes) * (noise.diagonal().mean() + 1 / len(codes) ** 2) / 2
    surprise = unknown.mean(axis=1) - means @ shares
    clash = surprise @ np.linalg.solve(means @ doubt @ means.T + noise, surprise)
    doubt *= max(1, clash / (n_classes - 1))
    gain = np.linalg.solve(means @ doubt @ means.T + noise, means @ doubt).T
    shares = np.maximum(shares + gain @ surprise, shares / 10)
    variances = (doubt - gain @ means @ doubt).diagonal()
    return shares / shares.sum(), np.sqrt(np.maximum(variances, 0))
