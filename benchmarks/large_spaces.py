"""A batch of 24 from 200 results, through `Campaign`: huge spaces, and one beside BayBE."""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from baybe_peer import ask

from slgui import Campaign
from slgui.engine.candidates.listing import listing, size

LEVELS = {"kind": "number", "min": 0, "max": 9, "step": 1}
SPACES = {
    "12 parameters of 10 levels": [LEVELS | {"name": f"x{i}"} for i in range(12)],
    "30 components, at most 4": [
        {
            "name": "m",
            "kind": "mixture",
            "components": [f"c{i}" for i in range(30)],
            "step": 0.05,
            "max_components": 4,
        }
    ],
    "100 continuous parameters": [
        {"name": f"x{i}", "kind": "number", "min": 0, "max": 1} for i in range(100)
    ],
    "mixed": [
        LEVELS | {"name": "temperature"},
        LEVELS | {"name": "time"},
        {"name": "ligand", "kind": "choice", "values": [f"L{i}" for i in range(8)]},
        {"name": "m", "kind": "mixture", "components": ["A", "B", "C"], "step": 0.25},
    ],
}


def measured(path, parameters):
    """A campaign with 200 simulated results, spread over the space."""
    spec = {"parameter": parameters, "objective": [{"name": "y", "goal": "maximize"}]}
    campaign = Campaign.create(path, spec)
    batch = campaign.suggest(200)
    x = batch.drop(columns=["id", "y"]).rank(pct=True).to_numpy()
    rng = np.random.default_rng(0)
    y = -np.square(x - rng.random(x.shape[1])) @ rng.exponential(size=x.shape[1])
    campaign.add_results(batch.assign(y=rng.normal(y, 0.05 * y.std())))
    return campaign


def main(names):
    with tempfile.TemporaryDirectory() as folder:
        for number, name in enumerate(names):
            campaign = measured(Path(folder) / f"{number}.slgui", SPACES[name])
            results, tries = campaign.experiments(), []
            for _ in range(3):
                wall, cpu = time.perf_counter(), time.process_time()
                Campaign.open(campaign.path).suggest(24)
                tries.append((time.perf_counter() - wall, time.process_time() - cpu))
                campaign.undo()
            (wall, cpu), design = min(tries), campaign.design
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(
                f"{name}, {size(design)}: {wall:.2f} s ({cpu:.2f} s CPU), peak {peak:.0f} MB",
                flush=True,
            )
            if name == "mixed":
                table = listing(design).merge(results[[*design.columns, "y"]], how="left")
                table.to_csv(path := Path(folder) / "mixed.csv", index=False)
                if peer := ask("time", path, "--maximize", "y", "--batch", 24, "--runs", 1):
                    theirs = peer["seconds"]["24"]
                    print(f"BayBE on the same: {theirs:.1f} s, {theirs / wall:.0f} times as long")


if __name__ == "__main__":
    main(sys.argv[1:] or list(SPACES))
