"""Zahner Thales' cyclic voltammogram, .isc: big-endian numbers with no signature."""

import re
import struct

import numpy as np

from slgui.api import Curve, InputError, Reader
from slgui_plugins.readers.text import CUT_SHORT, NO_POINTS, number

_HEADER = struct.Struct(">17d6s")
_SCALE = re.compile(rb"(?i)([-+.\de]{1,30}), *([-+.\de]{1,30}) *po.pf")


class Zahner(Reader):
    name = "zahner"
    title = "Zahner (.isc)"
    help = "Reads the cyclic voltammograms of Zahner's Thales."

    def recognises(self, data: bytes) -> bool:
        if len(data) < _HEADER.size:
            return False
        *settings, count = _HEADER.unpack_from(data)
        upper, lower, rate, cycles, interval = (settings[k] for k in (2, 3, 6, 7, 15))
        return (
            count.startswith(b"\0\0")
            and -1e3 < lower <= upper < 1e3
            and all(1e-9 < value < 1e9 for value in (rate, cycles, interval))
        )

    def read(self, data: bytes) -> list[Curve]:
        if not self.recognises(data):
            raise InputError("It is not a cyclic voltammogram from Thales.")
        *settings, last = _HEADER.unpack_from(data)
        upper, lower, rate, start, interval = (settings[k] for k in (2, 3, 6, 12, 15))
        declared = int.from_bytes(last, "big") + 1
        currents_at = _HEADER.size + 2 * declared
        if (count := min(declared, (len(data) - currents_at) // 8)) < 1:
            raise InputError(NO_POINTS)
        raw = np.frombuffer(data, ">i2", declared, _HEADER.size).astype(float)
        current = np.frombuffer(data, ">f8", count, currents_at)
        notes: tuple[str, ...] = ()
        if scale := _SCALE.search(data, currents_at + 8 * declared):
            potential = raw * number(scale[2].decode()) / 8000 + number(scale[1].decode())
        elif len(data) < currents_at + 8 * declared + 1000 and np.ptp(raw):
            potential = np.interp(raw, (raw.min(), raw.max()), (lower, upper))
            notes = (
                CUT_SHORT,
                "Its potential scale is lost, and is estimated from the limits set.",
            )
        else:
            raise InputError("Its potential scale is missing. Export it from Thales as text.")
        time = start + interval * np.arange(count)
        facts = {"technique": "CV", "scan_rate": rate * 1e-3, "notes": notes}
        return [Curve.of(potential[:count], current, time, **facts)]
