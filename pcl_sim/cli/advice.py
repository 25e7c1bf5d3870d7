"""The one line that a failure becomes on the command line."""

import typer

from pcl_theory.problem.errors import InputError, worded


def explained(error: Exception) -> str | None:
    """Return the line for a failure that the user can mend; None for a bug, which keeps its traceback."""
    from pcl_theory import BudgetExceeded

    match error:
        case _ if hasattr(error, "variant_fault"):
            message = error.variant_fault
        case typer.TyperException():
            context, message = getattr(error, "ctx", None), error.format_message()
            message += "" if message.endswith((".", "?", ")")) else "."
            message += f" See '{context.command_path} --help'." if context else ""
        case BudgetExceeded():
            remedies = worded(
                error.advice,
                "Try fewer --steps, or a larger --max-states or --max-memory",
                exact="Try fewer --steps, a larger budget, --keep N for bounds, "
                "'pcl estimate' or 'pcl simulate'",
                compare="Try fewer --steps, a larger budget, --keep N for bounds, or --estimate",
                estimate="Try a smaller --keep, a larger budget, or 'pcl simulate'",
                sweep="Try fewer --steps, a larger --max-states or --max-memory, or --method simulated",
                check="Try runs of fewer steps, or a larger --max-states or --max-memory",
            )
            message = f"reached t = {error.reached} of {error.wanted}: {error.cause}. {remedies}"
        case OSError() if error.filename:
            message = f"{error.filename}: {error.strerror}"
        case MemoryError():
            message = f"out of memory; try a smaller problem. {error}"
        case InputError() | ModuleNotFoundError() | OSError():
            message = str(error)
        case _:
            return None
    return one_line(message)


def one_line(message: object) -> str:
    """Join the lines of a message, such as another library's."""
    return " ".join(filter(None, map(str.strip, str(message).split("\n"))))
