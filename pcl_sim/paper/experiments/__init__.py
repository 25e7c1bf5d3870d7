"""One function for each figure and table, from a `Workbench` to a `Finding`."""

import warnings
from collections.abc import Callable
from functools import partial

from sklearn.exceptions import ConvergenceWarning

from pcl_sim.learn import UnreachedWarning
from pcl_sim.paper.datasets import MissingData
from pcl_sim.paper.experiments import (
    chapelle,
    letter,
    levels,
    rank_tests,
    search,
    sensitivity,
    stopping,
    toy_shapes,
    two_clusters,
)
from pcl_sim.paper.findings import Finding
from pcl_sim.paper.names import TITLES
from pcl_sim.paper.report import NOT_RUN, Section, write_finding
from pcl_sim.paper.workbench import Workbench

_EXPERIMENTS: dict[str, Callable[[Workbench], Finding]] = {
    "fig3": stopping.run,
    "fig4": levels.run,
    "fig5": sensitivity.run,
    "fig6": two_clusters.territories,
    "fig7": two_clusters.domination,
    "fig8": toy_shapes.run,
    "table2": search.run,
    "table4": partial(chapelle.run, n_labels=10),
    "table5": partial(chapelle.run, n_labels=100),
    "table6": letter.run,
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
