"""scikit-learn's complaints about a user's data or parameters, as this package's errors."""

from collections.abc import Iterator
from contextlib import contextmanager

from pcl_theory.problem.errors import InputError, InputTypeError, InputValueError


@contextmanager
def as_input_errors(subject: str | None = None) -> Iterator[None]:
    """Blame the input for what a library call refuses. Wrap that call alone, or our bugs get the same blame.

    `subject` goes before a message that may not name the parameter at fault.
    """
    prefix = f"{subject}: " if subject else ""
    try:
        yield
    except InputError:
        raise
    except (ValueError, OverflowError, ZeroDivisionError) as error:
        raise InputValueError(f"{prefix}{error}") from error
    except TypeError as error:
        raise InputTypeError(f"{prefix}{error}") from error
