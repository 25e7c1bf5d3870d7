"""The experiments by name. Nothing heavy is imported here, so that the command's help can list them."""

from pcl_theory.problem.errors import InputValueError

TITLES = {
    "fig3": "Fig. 3: time until the ε rule stops",
    "fig4": "Fig. 4: theory against simulation",
    "fig5": "Fig. 5: sensitivity to λ and Δ",
    "fig6": "Fig. 6: two clusters over time",
    "fig7": "Fig. 7: mean domination over time",
    "fig8": "Fig. 8: banana and Lithuanian shapes",
    "table2": "Table II: the search over k and λ",
    "table4": "Table IV: Chapelle's sets, 10 labels",
    "table5": "Table V: Chapelle's sets, 100 labels",
    "table6": "Table VI: Letter Recognition",
    "ranks": "Rank tests on Tables IV and V",
}


def chosen(names: list[str]) -> list[str]:
    """Return the experiments that these names ask for, once each and in the paper's order.

    >>> chosen(["Table4", "fig3", "fig3"])
    ['fig3', 'table4']
    """
    for name in names:
        if name.lower() not in (*TITLES, "all"):
            raise InputValueError(f"unknown experiment {name!r}; there are {', '.join(TITLES)} and all")
    asked = {name.lower() for name in names}
    return [name for name in TITLES if asked & {name, "all"}]
