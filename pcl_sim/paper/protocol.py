"""How much of each experiment is run: the paper's full protocol, or a quick part of it."""

from dataclasses import dataclass


def _grid(step: int, first: int = 0) -> tuple[float, ...]:
    """Hundredths from `first` up to 1."""
    return tuple(hundredths / 100 for hundredths in range(first, 101, step))


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """The sizes of the experiments, in full by default. A realization is fresh data with fresh labels."""

    name: str = "full"
    # Fig. 3
    sizes: tuple[int, ...] = tuple(range(1000, 10_001, 1000))
    particles: tuple[int, ...] = (4, 8, 16, 32, 64, 128)
    stopping_realizations: int = 10
    # Fig. 4
    exact_steps: int = 7
    long_steps: int = 1000
    level_runs: int = 10_000
    keep: int = 10_000
    repeats: int = 32
    # Fig. 5
    sensitivity_size: int = 1000
    lams: tuple[float, ...] = _grid(5)
    deltas: tuple[float, ...] = (0.01, 0.03, 0.05, 0.07, *_grid(5, first=10))
    sensitivity_realizations: int = 100
    # Figs. 6 to 8
    history_runs: int = 1000
    shape_realizations: int = 100
    # Tables II, IV, V and VI
    sets: tuple[str, ...] = ("g241c", "g241d", "Digit1", "USPS", "COIL", "BCI", "Text")
    splits: int = 12
    runs: int = 100
    search_ks: tuple[int, ...] = tuple(range(1, 11))
    search_lams: tuple[float, ...] = _grid(2)
    search_splits: int = 12
    search_runs: int = 100
    letter_draws: int = 10


FULL = Protocol()
QUICK = Protocol(
    name="quick",
    sizes=(1000, 2000, 3000, 5000, 10_000),
    stopping_realizations=5,
    keep=1000,
    repeats=16,
    lams=_grid(10),
    deltas=(0.01, 0.03, 0.07, 0.15, 0.25, 0.4, 0.6, 0.8, 1.0),
    sensitivity_realizations=10,
    history_runs=200,
    shape_realizations=20,
    runs=5,
    search_ks=(1, 2, 3, 5, 7, 10),
    search_lams=_grid(20),
    search_splits=3,
    search_runs=2,
    letter_draws=2,
)
