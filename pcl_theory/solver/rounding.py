"""How far a float probability can be from the exact one."""

_UNIT_ROUNDOFF = 2.0**-53


def rounding_error(roundings: int) -> float:
    """Return a bound on the relative error of a sum of positive terms, each rounded at most so many times."""
    error = (roundings + 1) * _UNIT_ROUNDOFF
    return error / (1 - error)
