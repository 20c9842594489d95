"""Finished jobs on disk, as plain arrays, so that an interrupted study resumes."""

import hashlib
import uuid
import zipfile
from pathlib import Path

import numpy as np

from slgui.core.errors import FileError

Arrays = dict[str, np.ndarray]


def fingerprint(*parts: object) -> str:
    """A digest of arrays, and of values whose `repr` says all about them."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(repr((part.shape, part.dtype.str)).encode())
            digest.update(np.ascontiguousarray(part).data)
        else:
            digest.update(repr(part).encode())
    return digest.hexdigest()[:24]


class Checkpoints:
    """A job is filed under its own `repr` and `context`, which fingerprints all else that
    decides its result. So a changed table or setting never meets the runs of an earlier one.
    """

    def __init__(self, folder: Path, context: str = "") -> None:
        self._folder, self._context = folder, context

    def _path(self, job: object) -> Path:
        return self._folder / f"{fingerprint(self._context, job)}.npz"

    def load(self, job: object) -> Arrays | None:
        """What was saved; None if nothing was, or if the file is damaged."""
        try:
            with self._path(job).open("rb") as file:
                return dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            return None

    def save(self, job: object, arrays: Arrays) -> None:
        partial = self._folder / f"{uuid.uuid4().hex}.part"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                np.savez(file, allow_pickle=False, **arrays)
            partial.replace(self._path(job))
        except OSError as error:
            raise FileError(
                f"Cannot write to {self._folder}: {error.strerror}. Choose another folder."
            ) from error
