"""The rules that the compiled solver knows, as the flags that its kernels read."""

from typing import TypedDict, assert_never

from pcl_theory.problem.local_rules import LOCAL_METHODS
from pcl_theory.problem.rules import Rules
from pcl_theory.problem.support import Support

SUPPORT = Support(
    "the compiled solver",
    variants=LOCAL_METHODS,
    without_homes=True,
    ties=("nobody", "first"),
    energy=("after", "before"),
    reanimation=("territory", "home"),
    teams=("rivals", "shared"),  # through `Model.columns`
)


class KernelRules(TypedDict):
    """The fields of `ModelArrays` that hold the rules."""

    first_wins_ties: bool
    counts_arrivals_first: bool
    jumps_home: bool


def kernel_rules(rules: Rules) -> KernelRules:
    """Return the flags for these rules."""
    flags = KernelRules(first_wins_ties=False, counts_arrivals_first=False, jumps_home=False)
    match rules.ties:
        case "nobody" | "first":
            flags["first_wins_ties"] = rules.ties == "first"
        case _:
            assert_never(rules.ties)
    match rules.energy:
        case "after" | "before":
            flags["counts_arrivals_first"] = rules.energy == "after"
        case _:
            assert_never(rules.energy)
    match rules.reanimation:
        case "territory" | "home":
            flags["jumps_home"] = rules.reanimation == "home"
        case _:
            assert_never(rules.reanimation)
    return flags
