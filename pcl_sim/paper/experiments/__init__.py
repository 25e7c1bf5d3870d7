"""One function for each figure and table, from a `Workbench` to a `Finding`."""

import warnings
from collections.abc import Callable
from functools import partial

from sklearn.exceptions import ConvergenceWarning

from pcl_sim.learn import UnreachedWarning
from pcl_sim.paper.datasets import MissingData
from pcl_sim.paper.experiments import clustered, error_tables, levels, plane, rank_tests
from pcl_sim.paper.names import TITLES
from pcl_sim.paper.report import NOT_RUN, Finding, Section, write_finding
from pcl_sim.paper.workbench import Workbench

_EXPERIMENTS: dict[str, Callable[[Workbench], Finding]] = {
    "fig3": clustered.stopping,
    "fig4": levels.run,
    "fig5": clustered.sensitivity,
    "fig6": plane.territories,
    "fig7": plane.domination,
    "fig8": plane.curved_classes,
    "table2": error_tables.search,
    "table4": partial(error_tables.chapelle, n_labels=10),
    "table5": partial(error_tables.chapelle, n_labels=100),
    "table6": error_tables.letter,
    "ranks": rank_tests.run,
}


def run_experiment(name: str, bench: Workbench) -> Section:
    """Run an experiment and write its files. If its data are missing, the section says how to get them."""
    bench.checkpoints.mkdir(parents=True, exist_ok=True)
    try:
        with warnings.catch_warnings():
            # Rows that a method does not reach are counted in its error.
            warnings.simplefilter("ignore", UnreachedWarning)
            warnings.simplefilter("ignore", ConvergenceWarning)
            finding = _EXPERIMENTS[name](bench)
    except MissingData as missing:
        return Section(name, TITLES[name], NOT_RUN, str(missing))
    return write_finding(name, TITLES[name], finding, bench)
