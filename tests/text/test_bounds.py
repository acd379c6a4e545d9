import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.basics import PATIENCE


@pytest.mark.long
def test_no_text_lexicon_or_model_makes_a_kernel_read_outside_an_array(tmp_path):
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-P", str(Path(__file__).with_name("fuzz.py"))]
    result = subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=PATIENCE, check=False
    )
    assert result.returncode == 0, result.stderr
