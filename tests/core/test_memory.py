import subprocess
import sys

import pytest

from fewlabel.core import require_memory


def test_refusal_gives_the_size_and_the_alternative():
    with pytest.raises(MemoryError, match=r"A kernel needs 320,000\.0 GB.*Use landmarks"):
        require_memory(3.2e14, "A kernel", "Use landmarks.")


@pytest.mark.skipif(sys.platform != "linux", reason="address space is capped on Linux only")
def test_a_memory_cap_is_respected():
    code = """
import resource, numpy as np, psutil
from fewlabel import LapRLS
cap = psutil.Process().memory_info().vms + 2**30
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
X = np.random.default_rng(0).normal(size=(12_000, 2))
LapRLS(n_landmarks=12_000).fit(X, np.r_[0, 1, np.full(11_998, -1)])
"""
    error = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "GB is free. Lower n_landmarks" in error
