import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pcl_sim.paper import printed
from pcl_sim.paper.experiments.rank_tests import (
    average_ranks,
    critical_difference,
    iman_davenport,
    skillings_mack,
)


@pytest.mark.parametrize(("n_labels", "statistic"), [(10, 27.71), (100, 30.39)])
def test_skillings_mack_on_the_printed_tables(n_labels, statistic):
    assert skillings_mack(printed.chapelle_table(n_labels)[0])[0] == pytest.approx(statistic, abs=0.005)


def test_the_printed_rank_of_1nn_in_table_5_does_not_follow_from_its_errors():
    errors, ranks = printed.chapelle_table(100)
    assert (ranks["1-NN"], round(average_ranks(errors)["1-NN"], 2)) == (9, 12.86)


def test_without_gaps_the_tests_are_friedmans():
    errors = pd.DataFrame(np.random.default_rng(0).random((5, 8)))
    friedman = stats.friedmanchisquare(*errors.to_numpy())
    assert skillings_mack(errors) == pytest.approx((friedman.statistic, friedman.pvalue))
    assert iman_davenport(average_ranks(errors), 8) == pytest.approx(7 * friedman[0] / (32 - friedman[0]))


def test_the_critical_difference_of_two_methods_is_a_plain_z_test():
    assert critical_difference(2, 100, significance=0.05) == pytest.approx(0.196, abs=1e-4)
