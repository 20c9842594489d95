import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[3] / "benchmarks" / "faults.py"


@pytest.mark.skipif(sys.platform != "linux", reason="It forks, and limits another process's files")
def test_each_kind_of_fault_on_each_driver_loses_and_doubles_nothing():
    options = ["--faults", "15", "--seed", "1"]
    done = subprocess.run([sys.executable, SCRIPT, *options], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "| all | 15 |" in done.stdout
