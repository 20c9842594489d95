"""A device at the far end of a pseudo-terminal, which can be made to misbehave."""

import os
import select
import threading
from contextlib import suppress

from tests.stand_ins.cell import Cell


class Device:
    """Subclasses answer in `hear`, and stream a sweep by setting `stream` to an iterator."""

    def __init__(self, cell=None):
        self.cell = cell or Cell()
        self.cell_on = False
        self.heard = []
        self.sweeps = []
        """(start, vertex, scan rate) of each sweep that was begun."""
        self.stream = None
        self.pace = 0.0
        """Seconds between the lines of a sweep."""
        self.said = 0
        self.faults = {}
        """By the number of a line, a function that returns what to send in its place."""
        self.mute = self.stalled = False
        self.transmit = lambda data: None

    def hear(self, line):
        raise NotImplementedError

    def say(self, line):
        self.said += 1
        data = line.encode() + b"\n"
        if fault := self.faults.pop(self.said, None):
            data = fault(data)
        if data and not self.mute:
            self.transmit(data)

    def stall(self, data=b""):
        """A fault: the sweep hangs with the cell on, until it is aborted."""
        self.stalled = True
        return data


class Port:
    """`path` stays the same when the device is unplugged and plugged in again."""

    def __init__(self, device, folder):
        self.device, self.path = device, folder / "port"
        device.transmit = self._write
        self._ends, self._open, self._lock = None, True, threading.RLock()
        self._woken, self._wake = os.pipe()
        self.error = None
        self.plug()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def plug(self):
        import tty

        with self._lock:
            if not self._ends:
                ends = os.openpty()
                tty.setraw(ends[1])
                os.set_blocking(ends[0], False)
                self.path.symlink_to(os.ttyname(ends[1]))
                self._ends, self._input = ends, b""
        os.write(self._wake, b".")

    def unplug(self, data=b""):
        """Also a fault."""
        with self._lock:
            if ends := self._ends:
                self._ends = None
                self.path.unlink()
                for end in ends:
                    os.close(end)
        return self.device.stall()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._open = False
        os.write(self._wake, b".")
        self._thread.join()
        self.unplug()
        os.close(self._woken)
        os.close(self._wake)
        assert not self.error, self.error

    def _write(self, data):
        while data and self._ends and select.select([], self._ends[:1], [], 0.5)[1]:
            with suppress(BlockingIOError):
                data = data[os.write(self._ends[0], data) :]

    def _serve(self):
        try:
            while self._open:
                self._turn()
        except Exception as error:
            self.error = repr(error)

    def _turn(self):
        device, ends = self.device, self._ends
        streaming = device.stream and not device.stalled
        watched = [self._woken, *(ends or ())[:1]]
        ready = select.select(watched, [], [], device.pace if streaming else None)[0]
        with self._lock:
            if self._woken in ready:
                os.read(self._woken, 100)
            elif ready and ends is self._ends:
                *lines, self._input = (self._input + os.read(ends[0], 4096)).split(b"\n")
                for line in lines:
                    if ends is self._ends:
                        device.heard.append(line.decode())
                        device.hear(line.decode())
            elif streaming:
                if (line := next(device.stream, None)) is None:
                    device.stream = None
                else:
                    device.say(line)
