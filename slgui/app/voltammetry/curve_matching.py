"""Which experiment a file belongs to, told by an id or a well in its name. Never by order."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from slgui.app.voltammetry.curves import CurveFile
from slgui.core.curve import Curve
from slgui.core.experiment import PENDING, Experiment
from slgui.core.wells import is_well, normalise_well

# H2 may be a gas, so a short well counts only as the whole name, or after the word 'well'.
_WELL = re.compile(
    r"(?i)^([a-z]\d\d?)$|well[ _-]?([a-z]\d\d?)(?!\d)|(?<![a-z\d])([a-z]\d\d)(?![a-z\d])"
)
_CHANNEL = re.compile(r"(?i)_C\d\d(?=\.(mpr|mpt|txt)$)")
"""EC-Lab ends every name with its channel, as in _C01."""


@dataclass(frozen=True)
class Match:
    file: CurveFile
    id: str = ""
    reason: str = ""
    """How it was matched, or why not."""


def match_files(experiments: Sequence[Experiment], files: Iterable[CurveFile]) -> list[Match]:
    by_words: dict[str, list[str]] = {}
    for experiment in experiments:
        by_words.setdefault(" ".join(_words(experiment.id)), []).append(experiment.id)
    matches = []
    for file in files:
        if file.problem:
            matches.append(Match(file, reason=file.problem))
        elif ids := _ids_in(file.path.stem, by_words) or _ids_in(file.path.parent.name, by_words):
            unsure = Match(file, reason=f"Its name fits {' and '.join(ids)}.")
            matches.append(unsure if len(ids) > 1 else Match(file, ids[0], "By its id."))
        else:
            matches.append(_by_well(file, experiments))
    counts = Counter(match.id for match in matches if match.id for _ in match.file.curves)
    several = "{} The experiment gets {} curves; an analysis of one curve takes the last."
    return [
        replace(m, reason=several.format(m.reason, counts[m.id])) if counts[m.id] > 1 else m
        for m in matches
    ]


def curves_by_id(matches: Iterable[Match]) -> dict[str, list[Curve]]:
    found: dict[str, list[Curve]] = {}
    for match in matches:
        if match.id:
            found.setdefault(match.id, []).extend(match.file.curves)
    return found


def _words(text: str) -> list[str]:
    """'KLM-007', 'klm_7' and 'KLM007' have the same words."""
    return [word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]+", text.casefold())]


def _ids_in(name: str, by_words: dict[str, list[str]]) -> list[str]:
    words = _words(name)
    spans = [
        (start, stop)
        for start in range(len(words))
        for stop in range(start + 1, min(start + 8, len(words)) + 1)
        if (key := " ".join(words[start:stop])) in by_words
        # An id such as 5 or H2 turns up in names by chance, so it must be the whole name.
        and (stop - start == len(words) or sum(map(str.isalpha, key)) > 1)
    ]
    outer = [s for s in spans if not any(o != s and o[0] <= s[0] and s[1] <= o[1] for o in spans)]
    return list(dict.fromkeys(id for a, b in outer for id in by_words[" ".join(words[a:b])]))


def _by_well(file: CurveFile, experiments: Sequence[Experiment]) -> Match:
    stem = Path(_CHANNEL.sub("", file.path.name)).stem
    named = {normalise_well(w) for found in _WELL.findall(stem) for w in found if is_well(w)}
    there = [e for e in experiments if is_well(e.well) and normalise_well(e.well) in named]
    there = [e for e in there if e.status in PENDING] or there
    if len(there) == 1:
        return Match(file, there[0].id, f"By its well, {there[0].well}.")
    if there:
        return Match(file, reason=f"Its well fits {' and '.join(e.id for e in there[:4])}.")
    return Match(file, reason="Its name holds no experiment's id or well.")
