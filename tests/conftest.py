import os

# The suite runs one process a core, so each process keeps to one thread.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pandas as pd
import polars as pl
import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(params=[pd, pl], ids=["pandas", "polars"])
def frames(request):
    """A frame library: the test runs once with each."""
    return request.param
