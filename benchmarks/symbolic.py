"""The cost of a symbolic λ and of `verify` on the two triangles: ``python -m benchmarks.symbolic``."""

import time

from sympy.external.gmpy import GROUND_TYPES

from benchmarks.measuring import print_header, print_row
from pcl_sim import graphs
from pcl_theory import Model, solve, symbolic, verify


def main() -> None:
    """Print a row for each t."""
    model = Model(*graphs.builtin("two-triangles"))
    verify(model, 1)  # compiles the kernels
    print(f"sympy's ground types: {GROUND_TYPES}\n")
    print_header("t", "states", "symbolic (CPU s)", "equals the exact law at λ = 3/5", "`verify` (CPU s)")
    for t in (5, 6, 7):
        start, solution = time.process_time(), solve(symbolic.with_symbol(model), t)
        law = solution.domination(2)
        solved = time.process_time()
        verify(model, t)
        verified = time.process_time()
        equal = symbolic.evaluate(law, model.lam) == solve(model, t).domination(2)
        states = solution.state_counts()[-1]
        print_row(t, f"{states:,}", f"{solved - start:.1f}", equal, f"{verified - solved:.1f}")


if __name__ == "__main__":
    main()
