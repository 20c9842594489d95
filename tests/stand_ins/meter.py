"""A source meter of the 2400 series. Its clock runs so that the sweep has the given rate."""

import re

import numpy as np

from tests.stand_ins.port import Device

_NUMBERS = ("SOUR:VOLT:RANG", "SOUR:VOLT:LEV", "SOUR:DEL")
_NUMBERS += ("SENS:CURR:PROT", "SENS:CURR:RANG", "SENS:CURR:NPLC")
_PLAIN = re.compile(
    r"\*CLS|:OUTP:SMOD HIMP|:SOUR:FUNC VOLT|:SOUR:VOLT:MODE FIX|:SENS:FUNC 'CURR:DC'"
    r"|:SYST:RSEN (ON|OFF)|:FORM:ELEM VOLT,CURR,TIME"
)


class Meter(Device):
    def __init__(self, cell=None, rate=1.0):
        super().__init__(cell)
        self.rate, self.values, self.errors, self._path = rate, {}, [], []

    def hear(self, line):
        word, _, argument = line.partition(" ")
        if word[1:] in _NUMBERS:
            self.values[word[1:]] = float(argument)
        elif line == "*RST":
            self.cell_on, self.values = False, {}
        elif line == "*IDN?":
            self.say("KEITHLEY INSTRUMENTS INC.,MODEL 2400,0000000,C30")
        elif line == ":SYST:ERR?":
            self.say(self.errors.pop(0) if self.errors else '0,"No error"')
        elif line in (":OUTP ON", ":OUTP OFF"):
            self.cell_on, self.stalled, self._path = line.endswith("ON"), False, []
            if self.cell_on:  # It cannot know the vertex yet, but that is what the range is for.
                self.sweeps.append(
                    (self.values["SOUR:VOLT:LEV"], -self.values[_NUMBERS[0]], self.rate)
                )
        elif line == ":OUTP?":
            self.say(str(int(self.cell_on)))
        elif line == ":READ?" and self.cell_on:
            if not self.stalled:
                self._read()
        elif not _PLAIN.fullmatch(line):
            self.errors.append('-113,"Undefined header"')

    def _read(self):
        self._path.append(volts := self.values["SOUR:VOLT:LEV"])
        start, vertex, rate = self.sweeps[-1]
        swept = np.abs(np.diff(self._path)).sum()
        most = self.values["SENS:CURR:PROT"]
        amperes = np.clip(self.cell.currents(start, vertex, rate, 1, swept), -most, most)
        self.say(f"{volts:+.6E},{amperes:+.6E},{100 + swept / rate:+.6E}")
