"""How many of a real plate's top 21 a replayed campaign finds, through the command line."""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from slgui import Campaign
from slgui.cli.main import main

if __name__ == "__main__":
    plate = Path(os.environ["SLGUI_DATA"]) / "oer" / "plate_3496.csv"
    worst_of_top = pd.read_csv(plate).overpotential.nsmallest(21).max() + 1e-9
    found = []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(int(sys.argv[1]) if sys.argv[1:] else 20):
            file = f"{folder}/{seed}.slgui"
            main(
                [
                    "new",
                    file,
                    "--replay",
                    str(plate),
                    "--minimize",
                    "overpotential",
                    f"--seed={seed}",
                ]
            )
            main(["run", file, "--budget", "100"])
            found.append((Campaign.open(file).experiments().overpotential <= worst_of_top).sum())
    error = np.std(found, ddof=1) / np.sqrt(len(found))
    print(f"{np.mean(found):.1f} ± {error:.1f} of 21, from {min(found)} to {max(found)}")
