"""The candidates that earned a weight, ready for new rows."""

from dataclasses import dataclass, replace

import numpy as np

from ..core import Floats
from ._blend import Blend
from ._candidates import CANDIDATES
from ._opinion import Scorer
from ._panel import Panel
from ._spaces import Points, Spaces


@dataclass
class Member:
    """A scorer, where it looks, and its weight."""

    view: str
    space: str
    scorer: Scorer
    weight: float


@dataclass
class Committee:
    """Logits are ``sharpness`` times the members' weighted scores, plus ``offsets``."""

    views: dict[str, Spaces]
    members: list[Member]
    sharpness: float
    offsets: Floats

    @classmethod
    def of(
        cls, panel: Panel, scorers: list[Scorer], blended: Blend, groups: dict[str, Points]
    ) -> "Committee":
        members = [
            Member(seat.view, CANDIDATES[seat.candidate].space, scorer, float(weight))
            for seat, scorer, weight in zip(panel.seats, scorers, blended.weights, strict=True)
            if weight > 0
        ]
        views = {m.view: groups[m.view].spaces for m in members if m.view}
        return cls(views, members, blended.sharpness, blended.offsets)

    def sharpened(self, gain: float) -> "Committee":
        return replace(self, sharpness=gain * self.sharpness, offsets=gain * self.offsets)

    def scores(self, points: Points) -> Floats:
        """Each member's, of shape (n_members, n_rows, n_classes)."""
        seen = {"": points} | {name: Points(each, points.X) for name, each in self.views.items()}
        return np.array([m.scorer.scores(seen[m.view][m.space]) for m in self.members])

    def logits(self, scores: Floats) -> Floats:
        weights = np.array([member.weight for member in self.members], dtype=scores.dtype)
        return self.sharpness * np.tensordot(weights, scores, 1) + self.offsets
