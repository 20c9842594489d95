"""How slow work says where it is, and learns that it should stop."""

from collections.abc import Callable
from threading import Event

from slgui.core.errors import Cancelled


class Progress:
    """Passed into slow work. `listener(done, total, text)` hears reports; total 0 is unknown."""

    def __init__(self, listener: Callable[[int, int, str], None] | None = None) -> None:
        self._listener = listener
        self._stop = Event()

    def report(self, done: int, total: int = 0, text: str = "") -> None:
        """Say where the work is. Raises `Cancelled` if it should stop."""
        if self._listener:
            self._listener(done, total, text)
        self.check()

    def quiet(self) -> "Progress":
        """For a part of the work: cancelled along with it, but reporting to nobody."""
        part = Progress()
        part._stop = self._stop
        return part

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled("Cancelled.")

    def sleep(self, seconds: float) -> None:
        """Wait, but raise `Cancelled` as soon as the work is cancelled."""
        self._stop.wait(seconds)
        self.check()

    def cancel(self) -> None:
        """Safe to call from any thread."""
        self._stop.set()

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()
