from pcl_theory import estimate
from tests import examples

ARGUMENTS = ("estimate", "two-triangles", "-t", 40, "--keep", 100, "--repeats", 3, "--vertex", 2)


def test_json_is_the_library_s_estimate_with_its_errors(pcl):
    fields = pcl(*ARGUMENTS, "--seed", 5, "--json").json
    law = estimate(examples.triangles(), 40, keep=100, repeats=3, seed=5).domination(2)
    printed = fields["vertices"][0]["domination"][0]
    assert [fields[name] for name in ("kind", "keep", "repeats", "seed")] == ["estimated", 100, 3, 5]
    assert (printed["mean"], printed["mean_error"]) == (law.mean(), law.mean_error())
    assert [row["error"] for row in printed["values"]] == [law.prob_error(value) for value in law]


def test_every_table_says_that_it_is_estimated_and_a_long_one_is_binned(pcl):
    text = pcl(*ARGUMENTS).out
    assert (text.count("(estimated, 3 repeats)"), text.count("20 bins"), text.count("±")) == (3, 2, 5)
    assert "bins" not in pcl(*ARGUMENTS, "--bins", 0).out


def test_one_repeat_has_no_standard_error(pcl):
    fields = pcl("estimate", "path", "-t", 20, "--keep", 20, "--repeats", 1, "--json").json
    assert fields["vertices"][0]["domination"][0]["mean_error"] is None


def test_bad_input(pcl):
    assert "--keep" in pcl("estimate", "path", "--keep", 0).error
