"""BayBE with its defaults, as a peer. It lives in its own environment, named by BAYBE_PYTHON.

From a benchmark, call `ask`; it runs this file with that interpreter. By hand:

    $BAYBE_PYTHON benchmarks/baybe_peer.py time TABLE.csv --maximize COLUMN --batch 1 24
    $BAYBE_PYTHON benchmarks/baybe_peer.py backtest TABLE.csv --minimize COLUMN --budget 50

Each row of the table is a candidate, and every other column an input: text is a choice. For
`time`, the rows whose result is filled in are the results so far. The answer is a line of JSON.
"""

import argparse
import json
import os
import subprocess
import time
import warnings


def ask(*arguments):
    """The answer to a command line such as those above, or None if BayBE is not set up."""
    environment = dict(os.environ)
    # BayBE refuses to start beside a BAYBE_ variable that it does not know.
    if not (python := environment.pop("BAYBE_PYTHON", None)):
        return None
    command = [python, __file__, *map(str, arguments)]
    return json.loads(subprocess.check_output(command, env=environment))


def start(table, target, minimize, seed):
    from baybe import Campaign, active_settings
    from baybe.searchspace import SubspaceDiscrete
    from baybe.targets import NumericalTarget

    active_settings.random_seed = seed
    space = SubspaceDiscrete.from_dataframe(table.drop(columns=target)).to_searchspace()
    return Campaign(
        space,
        NumericalTarget(target, minimize=minimize).to_objective(),
        allow_recommending_already_measured=False,
    )


def time_batches(table, target, minimize, options):
    """Seconds to fit and pick a batch of each size, the least of some tries, imports excluded."""
    seconds, cpu = {}, {}
    for size in [1, *options.batch]:  # The first only warms up.
        tries = []
        for seed in range(options.runs if size == 1 else 1):
            campaign = start(table, target, minimize, seed)
            campaign.add_measurements(table.dropna(subset=target))
            wall, used = time.perf_counter(), time.process_time()
            campaign.recommend(size)
            tries.append((time.perf_counter() - wall, time.process_time() - used))
        seconds[size], cpu[size] = min(tries)
    return {"seconds": seconds, "cpu_seconds": cpu}


def backtest(table, target, minimize, options):
    """The rows that each run picks, in order, after a random start of two or of one batch."""
    size, picks = options.batch[0], []
    for seed in range(options.seed, options.seed + options.runs):
        campaign, rows = start(table, target, minimize, seed), []
        while len(rows) < options.budget:
            batch = campaign.recommend(size if rows else max(2, size))
            campaign.add_measurements(table.loc[batch.index])
            rows += batch.index.tolist()
        picks.append(rows[: options.budget])
    return {"picks": picks}


def main():
    import pandas as pd

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["time", "backtest"])
    parser.add_argument("table")
    goal = parser.add_mutually_exclusive_group(required=True)
    goal.add_argument("--maximize")
    goal.add_argument("--minimize")
    parser.add_argument("--batch", type=int, nargs="+", default=[1])
    parser.add_argument("--budget", type=int, default=50)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    table = pd.read_csv(options.table, encoding="utf-8-sig")
    job = time_batches if options.job == "time" else backtest
    target = options.maximize or options.minimize
    print(json.dumps(job(table, target, bool(options.minimize), options)))


if __name__ == "__main__":
    main()
