"""The container: a zip file with ``header.json`` and one ``.npy`` member for each array."""

import functools
import importlib.metadata
import json
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from pcl_sim.files.atomic import PathLike, atomic_path
from pcl_sim.files.faults import fault
from pcl_theory.problem.errors import InputValueError

FORMAT = "particle-competition"
VERSION = 1

Header = dict[str, Any]
Arrays = dict[str, np.ndarray]

_HEADER = "header.json"


@functools.cache
def release() -> str:
    """Return the version of the package."""
    return importlib.metadata.version("particle-competition")


def write_archive(path: PathLike, fields: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
    """Write the fields, after those that name the format, and the arrays."""
    header = {"format": FORMAT, "version": VERSION, "release": release(), **fields}
    with (
        atomic_path(path) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with archive.open(_HEADER, "w", force_zip64=True) as member:
            member.write(json.dumps(header, allow_nan=False).encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_archive(path: PathLike) -> tuple[Header, Arrays]:
    """Return the header and the arrays of a file whose format this release knows."""
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                header = json.loads(archive.read(_HEADER))
                known = header["format"] == FORMAT and header["version"] in range(1, VERSION + 1)
                members = [name for name in archive.namelist() if name != _HEADER] if known else []
                arrays = {name.removesuffix(".npy"): _read_array(archive, name) for name in members}
        # RuntimeError is zipfile's word for encryption, and for methods of compression that it lacks.
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
            raise fault(path, f"not a file that pcl_sim.save wrote, or a damaged one ({error})") from error
        except (KeyError, TypeError, ValueError) as error:
            raise fault(path, f"not a file that pcl_sim.save wrote ({error})") from error
    if header["format"] != FORMAT:
        raise fault(path, f"not a file that pcl_sim.save wrote (its format is {header['format']!r})")
    if not known:
        raise fault(
            path,
            f"its format has version {header['version']!r}, from release {header.get('release')}, and this "
            f"release reads up to version {VERSION}; upgrade particle-competition",
        )
    return header, arrays


def _read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
        if member.read(1):  # the checksum is tested only at the member's end
            raise InputValueError(f"{name} is longer than its array")
    return array.astype(array.dtype.newbyteorder("="), copy=False)
