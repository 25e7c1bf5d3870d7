"""What the library's errors and warnings say, put in terms of the command that was run."""

import re

import typer

_FEWER_STEPS = "Try fewer --steps, or a larger --max-states or --max-memory"
_PAST_THE_BUDGET = {
    "exact": "Try fewer --steps, a larger budget, --keep N for bounds, 'pcl estimate' or 'pcl simulate'",
    "compare": "Try fewer --steps, a larger budget, --keep N for bounds, or --estimate",
    "estimate": "Try a smaller --keep, a larger budget, or 'pcl simulate'",
    "sweep": "Try fewer --steps, a larger --max-states or --max-memory, or --method simulated",
    "check": "Try runs of fewer steps, or a larger --max-states or --max-memory",
}

# Each phrase of the library's that names Python, with its words for some commands, and under "" for the rest.
_PHRASES = {
    'solve(..., arithmetic="float") with a number for lam': {"": "--arithmetic float in place of --symbolic"},
    'solve(..., arithmetic="float")': {
        "exact": "--arithmetic float",
        "sweep": "--method float",
        "compare": "--keep N or --estimate",
        "": "'pcl exact --arithmetic float'",
    },
    ", or keep only statistics with summarize() or pcl simulate --summary": {
        "simulate": ", or keep only statistics with --summary",
        "": "",
    },
    ", for summarize() too, as each is counted in one process": {"simulate": ", with --summary too", "": ""},
    "choose some with vertices=, or use fewer bins": {
        "simulate": "choose some with --vertex, or use fewer --bins",
        "": "choose some with --vertex",
    },
    "ask for the long-run limits instead": {"": "'pcl long-run' finds the limits as t grows"},
    "; raise keep instead": {"": "; raise --keep instead"},
    "; lower n_runs, steps or moves_per_vertex": {"": "; lower --runs or --steps"},
}


def explained(error: Exception, command: str) -> str | None:
    """Return the line for a failure that the user can mend; None for a bug, which keeps its traceback."""
    from pcl_theory import BudgetExceeded, InputError

    match error:
        case typer.TyperException():
            context = getattr(error, "ctx", None)
            hint = f" See '{context.command_path} --help'." if context else ""
            message = re.sub(r"(?<![.?)])$", ".", error.format_message()) + hint
        case BudgetExceeded():
            cause = re.sub(r"max_(\w+) = (.*)", r"\2 (--max-\1)", error.cause)
            remedies = _PAST_THE_BUDGET.get(command, _FEWER_STEPS)
            message = f"reached t = {error.reached} of {error.wanted}: {cause}. {remedies}"
        case OSError() if error.filename:
            message = f"{error.filename}: {error.strerror}"
        case MemoryError():
            message = f"out of memory; try a smaller problem. {error}"
        case InputError() | ModuleNotFoundError() | OSError():
            message = str(error)
        case _:
            return None
    return reworded(message, command)


def reworded(message: str, command: str) -> str:
    """Return a message on one line, with options in place of Python's calls and arguments."""
    for phrase, words in _PHRASES.items():
        message = message.replace(phrase, words.get(command, words[""]))
    return re.sub(r"\s*\n\s*", " ", message.strip())
