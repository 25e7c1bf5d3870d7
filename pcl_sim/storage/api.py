"""`save` and `load`."""

import os
from collections.abc import Mapping
from typing import Any

from pcl_sim.engine.ensembles import snapshots_model
from pcl_sim.engine.sample import Sample
from pcl_sim.engine.summary import Summary
from pcl_sim.files.atomic import PathLike, check_writable
from pcl_sim.files.faults import fault
from pcl_sim.storage.archive import Arrays, Header, read_archive, write_archive
from pcl_sim.storage.ensembles import pack_sample, pack_summary, unpack_sample, unpack_summary
from pcl_sim.storage.models import pack_model, unpack_model
from pcl_sim.storage.solutions import pack_solution, unpack_solution
from pcl_theory import Model, Solution
from pcl_theory.problem.errors import InputTypeError

Saved = Sample | Summary | Solution | Mapping[int, Sample] | Model

_CONTENTS = ("model", "sample", "snapshots", "summary", "solution")
# Release 0.1.0 knows no such content, so it refuses the file and cannot take it for the paper's model.
_OF_A_VARIANT = "variant's "


def save(result: Saved, path: PathLike) -> None:
    """Write a result with its model, its seed and the package's version. A failure leaves any old file.

    Parameters
    ----------
    result : Sample, Summary, Solution, mapping of Samples, or Model
        What `simulate`, `summarize`, `solve`, `estimate` or `snapshots` returned, or a model alone.
        A solution keeps the answers that it has computed; if there are none, it first computes the law of
        every vertex. Vertices and classes must be strings, numbers, or tuples of them. Of your own
        `Dynamics` only the name is kept, so ask a solution your questions before you save it.
    path : str or path
        Used as it is; we end ours in ``.pcl``.

    See Also
    --------
    load : Reads the file again.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from pcl_theory import solve
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(solve(model, 1), path := pathlib.Path(folder, "path.pcl"))
    ...     load(path).domination(1, particle=0).mean()
    Fraction(1, 2)
    """
    if isinstance(result, str | os.PathLike):
        raise InputTypeError("the result comes first: save(result, path)")
    check_writable(path)
    model = _model_of(result)
    model_fields, model_arrays = pack_model(model)
    content, fields, arrays = _pack(result)
    if model.dynamics is not None:
        content = _OF_A_VARIANT + content
    write_archive(path, {"content": content, "model": model_fields, **fields}, {**model_arrays, **arrays})


def load(path: PathLike) -> Any:
    """Return what `save` wrote, in this or any earlier release. Nothing in the file is executed or imported.

    Parameters
    ----------
    path : str or path
        The file.

    Returns
    -------
    Sample, Summary, Solution, dict of Samples, or Model
        As it was saved. A solution computes further answers as the saved one would have, unless it is of
        a variant: that gives its saved answers, and refuses all that needs the variant's code.

    See Also
    --------
    save : Writes the file.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> model = Model([[0, 1], [1, 0]], {0: "red"})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(model, path := pathlib.Path(folder, "model.pcl"))
    ...     load(path) == model
    True
    """
    header, arrays = read_archive(path)
    content = str(header.get("content")).removeprefix(_OF_A_VARIANT)
    if content not in _CONTENTS:
        raise fault(path, f"it holds a {header.get('content')}, not a result that pcl_sim.save wrote")
    try:
        model = unpack_model(header["model"], arrays, has_exact_answers=content == "solution")
        if content != header["content"] and model.dynamics is None:
            raise KeyError("dynamics")
        return _unpack(content, model, header, arrays)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise fault(path, f"the file is damaged: {cause}") from error


def _model_of(result: Any) -> Model:
    if isinstance(result, Model):
        return result
    if isinstance(result, Sample | Summary | Solution):
        return result.model
    if isinstance(result, Mapping) and result and all(isinstance(each, Sample) for each in result.values()):
        return snapshots_model(result)
    raise InputTypeError(
        "save takes what simulate, summarize, snapshots, solve or estimate returned, or a Model, "
        f"not {type(result).__name__}"
    )


def _pack(result: Any) -> tuple[str, Header, Arrays]:
    match result:
        case Model():
            return "model", {}, {}
        case Sample():
            return "sample", *pack_sample(result, "sample")
        case Summary():
            return "summary", *pack_summary(result)
        case Solution():
            return "solution", pack_solution(result), {}
    packed = [pack_sample(sample, f"t{sample.t}") for sample in result.values()]
    arrays = {name: array for _, own in packed for name, array in own.items()}
    return "snapshots", {"samples": [fields for fields, _ in packed]}, arrays


def _unpack(content: str, model: Model, header: Header, arrays: Arrays) -> Saved:
    match content:
        case "sample":
            return unpack_sample(model, header, arrays, "sample")
        case "snapshots":
            return {own["t"]: unpack_sample(model, own, arrays, f"t{own['t']}") for own in header["samples"]}
        case "summary":
            return unpack_summary(model, header, arrays)
        case "solution":
            return unpack_solution(model, header)
    return model
