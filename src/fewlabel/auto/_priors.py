"""What was learned across data sets, by ``python -m benchmarks.priors``."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

Priors = Mapping[str, float]


@cache
def stored_priors() -> Priors:
    """The coefficient of each named term."""
    return json.loads(files(__package__).joinpath("priors.json").read_text(encoding="utf-8"))


def combine(terms: Mapping[str, Any], priors: Priors) -> Any:
    """The weighted sum of the terms. One that has no coefficient yet counts for nothing."""
    return sum(priors.get(name, 0.0) * term for name, term in terms.items())
