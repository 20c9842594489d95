"""Kills a process that writes to a campaign, and checks the file after each kill. Not on Windows.

python benchmarks/kills.py [KILLS]

It then lets the system refuse the writes, by a limit on file size and by a read-only folder.
"""

import os
import random
import resource
import signal
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import pandas as pd

from slgui import Campaign
from slgui.core.errors import FileError

SPECIFICATION = {
    "parameter": [{"name": "sheet", "kind": "number", "min": 0, "max": 1e9}],
    "objective": [{"name": "yield", "goal": "maximize"}],
}
ROWS = 20
KILLS_A_FILE = 25
NOBODY = 65534


def add(campaign, number):
    campaign.add_results(pd.DataFrame({"sheet": number, "yield": range(ROWS)}))


def in_child(work, *arguments):
    """A fork is already warm, so it spends its short life on writing."""
    reader, writer = os.pipe()
    if pid := os.fork():
        os.close(writer)
        return pid, os.fdopen(reader)
    try:
        work(lambda text: os.write(writer, f"{text}\n".encode()), *arguments)
    finally:
        os._exit(0)


def keep_adding(say, campaign, first):
    for number in count(first):
        add(campaign, number)
        say(number)


def faults(path, acknowledged):
    """Counted in sheets: acknowledged but absent, and present only in part."""
    rows = Counter(e.conditions["sheet"] for e in Campaign.open(path).record().experiments)
    with closing(sqlite3.connect(path)) as connection:
        (verdict,) = connection.execute("PRAGMA integrity_check").fetchone()
    return Counter(
        lost=len(acknowledged - rows.keys()),
        partial=sum(found != ROWS for found in rows.values()),
        damaged=int(verdict != "ok"),
    )


def kill_once(campaign, first, delay, aimed):
    """An aimed kill waits for the journal, which exists only while a change is being saved."""
    journal = Path(f"{campaign.path}-journal")
    pid, said = in_child(keep_adding, campaign, first)
    with said:
        acknowledged = {int(said.readline())}
        time.sleep(0 if aimed else 20 * delay)
        while aimed and not journal.exists():
            time.sleep(0.0001)
        time.sleep(aimed * delay)
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        return acknowledged | set(map(int, said)), journal.exists()


def kills(folder, total):
    generator, tally = random.Random(0), Counter()
    for number in range(total):
        if number % KILLS_A_FILE == 0:
            campaign, acknowledged = (
                Campaign.create(folder / f"{number}.slgui", SPECIFICATION),
                set(),
            )
            add(campaign, -1)
        said, saving = kill_once(campaign, 1000 * number, generator.uniform(0, 0.001), number % 2)
        acknowledged |= said
        tally.update(kills=1, while_saving=int(saving), acknowledged_results=ROWS * len(said))
        tally.update(faults(campaign.path, acknowledged))
        campaign.record()
    return tally


def add_until_refused(say, campaign, restrict):
    restrict()
    try:
        keep_adding(say, campaign, 1)
    except FileError as error:
        say(str(error).replace(f"{campaign.path.parent}/", ""))


def refusal(folder, restrict):
    folder.mkdir()
    campaign = Campaign.create(folder / "run.slgui", SPECIFICATION)
    add(campaign, 0)
    campaign.path.chmod(0o666)
    pid, said = in_child(add_until_refused, campaign, restrict)
    with said:
        *numbers, message = said.read().splitlines()
    os.waitpid(pid, 0)
    folder.chmod(0o755)
    found = faults(campaign.path, {0, *map(int, numbers)})
    print(f"{folder.name}: {message} After {len(numbers)} sheets; {dict(found)}")


def main(folder, total):
    def limit_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    def lose_rights():
        (folder / "read-only").chmod(0o555)
        with suppress(PermissionError):
            os.setuid(NOBODY)  # root may write anywhere

    folder.chmod(0o755)
    for name, number in kills(folder, total).items():
        print(f"{name.replace('_', ' '):<24}{number:>10,}")
    refusal(folder / "size-limit", limit_size)
    refusal(folder / "read-only", lose_rights)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
