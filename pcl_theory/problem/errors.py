"""The errors for bad input. Any other `ValueError` or `TypeError` from this package is a bug."""


class InputError(Exception):
    """An argument or a file cannot be used, and the message says why.

    Each is also a `ValueError` or a `TypeError`, and can be caught as that.
    """


class InputValueError(InputError, ValueError):
    """Input of the right type has a value that cannot be used."""


class InputTypeError(InputError, TypeError):
    """Input has the wrong type, or is a kind of result that cannot answer the question."""
