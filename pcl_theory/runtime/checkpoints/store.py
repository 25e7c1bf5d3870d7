"""A folder with one file for each finished piece of work.

A file is JSON under gzip, whose checksum exposes one that was cut short or damaged: that piece is run again.
"""

import base64
import errno
import gzip
import importlib.metadata
import json
import os
import warnings
import zlib
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from pcl_theory.problem.errors import InputTypeError
from pcl_theory.runtime.checkpoints.fingerprints import fingerprint


class CheckpointStore:
    """The results of one kind of work, by key. With None for the folder, it keeps and finds nothing.

    A file is named by a digest of the release, `settings` and its key. Between them they must hold all
    that fixes the result. Files of other settings or releases are never read, and never deleted.
    """

    def __init__(self, folder: str | os.PathLike[str] | None, *settings: object) -> None:
        if not isinstance(folder, str | os.PathLike | None):
            raise InputTypeError(f"checkpoint must be the path of a folder, not {folder!r}")
        self._folder = None if folder is None else Path(folder)
        if self._folder is None:
            return
        self._settings = fingerprint((importlib.metadata.version("particle-competition"), settings))
        if self._folder.exists() and not self._folder.is_dir():
            raise NotADirectoryError(errno.ENOTDIR, "a checkpoint is a folder, not a file", str(folder))
        self._folder.mkdir(parents=True, exist_ok=True)
        if not os.access(self._folder, os.W_OK):
            raise PermissionError(errno.EACCES, "no permission to write here", str(folder))

    def path(self, key: object) -> Path | None:
        """Return the file of a piece. Ask before the work starts, as that may change what `key` holds."""
        if self._folder is None:
            return None
        return self._folder / f"{fingerprint((self._settings, key))[:32]}.json.gz"

    @staticmethod
    def read(path: Path | None) -> Any:
        """Return the result of a piece, or None if it was not finished."""
        if path is None or not path.exists():
            return None
        try:
            return json.loads(gzip.decompress(path.read_bytes()), object_hook=_decoded)[path.name]
        except (gzip.BadGzipFile, zlib.error, EOFError, KeyError, TypeError, ValueError):
            warnings.warn(f"the checkpoint {path} is damaged, so its work is run again", stacklevel=3)
            return None

    @staticmethod
    def write(path: Path | None, result: object) -> None:
        """Keep a result: what JSON holds, fractions, and one-dimensional arrays of numbers."""
        if path is None:
            return
        # Under its own name, so that a file which was renamed is not taken for another.
        content = gzip.compress(json.dumps({path.name: result}, default=_encoded).encode(), compresslevel=1)
        try:
            path.write_bytes(content)
        except BaseException as error:
            path.unlink(missing_ok=True)
            if isinstance(error, OSError):
                error.filename = str(path)
            raise


def _encoded(value: Fraction | np.ndarray | np.generic) -> object:
    if isinstance(value, Fraction):  # in decimal, Python refuses thousands of digits
        return {"hexadecimal ratio": list(map(hex, value.as_integer_ratio()))}
    if isinstance(value, np.generic):
        return value.item()
    return {"dtype": value.dtype.str, "base64": base64.b64encode(value.tobytes()).decode()}


def _decoded(fields: dict[str, Any]) -> Any:
    if fields.keys() == {"hexadecimal ratio"}:
        return Fraction(*(int(term, 16) for term in fields["hexadecimal ratio"]))
    if fields.keys() == {"dtype", "base64"}:
        return np.frombuffer(base64.b64decode(fields["base64"]), fields["dtype"])
    return fields
