"""Filling in the page. The template escapes every value."""

import math
import unicodedata
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..tables import counted

_ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"


def render(facts: dict[str, Any]) -> str:
    """The whole page."""
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "abridge": _abridge,
        "clip": _clip,
        "counted": counted,
        "percent": _percent,
        "thousands": "{:,}".format,
        "place": "{:.1%}".format,
    }
    return templates.get_template("page.html").render(facts)


def _abridge(name: Any, most: int) -> str:
    """A name cut in the middle, since long names often differ only at their ends."""
    text, half = str(name), (most - 1) // 2
    return _clip(text if len(text) <= most else text[:half] + _ELLIPSIS + text[-half:], most)


def _clip(value: Any, most: int) -> str:
    """A user's text, short enough to bound the page, and without codes that reorder others."""
    text = str(value)
    text = text if len(text) <= most else text[: most - 1] + _ELLIPSIS
    return "".join(" " if _is_control(letter) else letter for letter in text)


def _is_control(letter: str) -> bool:
    is_reordering = unicodedata.bidirectional(letter) in ("LRO", "RLO", "LRE", "RLE", "RLI", "LRI")
    return is_reordering or unicodedata.category(letter) in ("Cc", "Cs")


def _percent(share: float) -> str:
    return "\N{EN DASH}" if math.isnan(share) else f"{share:.0%}"
