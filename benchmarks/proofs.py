"""Proofs for all t, beside their targets: ``python -m benchmarks.proofs``."""

import time
from collections.abc import Callable

import networkx as nx

from benchmarks.measuring import print_table
from pcl_theory import Model, State
from pcl_theory.conjectures import prove, prove_lemmas, small_models

TRIANGLES = Model(nx.barbell_graph(3, 0), {0: "red", 5: "blue"})
KARATE = Model(nx.karate_club_graph(), {0: "red", 33: "blue"})


def owners_have_visited(state: State, t: int) -> bool:
    return all(state.visits(v, k) > 1 for v in state.model.unlabelled for k in (0, 1) if state.owns(v, k))


def lemmas(model: Model) -> str:
    """Every form, so the two false ones are refuted in the same time."""
    proofs = prove_lemmas(model)
    for_all_deltas = sum(proof.delta == "all" for proof in proofs.values() if proof)
    return f"{sum(map(bool, proofs.values()))} of {len(proofs)} forms proved, {for_all_deltas} for all Δ"


def family() -> str:
    proof = prove(owners_have_visited, small_models(5))
    return f"{proof.verdict} on {proof.n_proved} of {proof.n_models} models"


def deep(model: Model, vertex: int) -> str:
    proof = prove(lambda state, t: state.domination(vertex, 0) < 0.97, model, delta=None)
    run = proof.counterexample
    return f"refuted at t = {run.t}; holds to {proof.holds_to}" if run else proof.verdict


CASES: list[tuple[str, Callable[[], str], int]] = [
    ("Lemmas 1 to 4 on the two triangles", lambda: lemmas(TRIANGLES), 5),
    ("Lemmas 1 to 4 on the karate club", lambda: lemmas(KARATE), 60),
    ("an owner has visited, on `small_models(5)`", family, 120),
    ("a level stays below 0.97, on the two triangles", lambda: deep(TRIANGLES, 3), 10),
    ("a level stays below 0.97, on the karate club", lambda: deep(KARATE, 25), 10),
]


def row(name: str, call: Callable[[], str], target: int) -> list[object]:
    start = time.process_time()
    outcome = call()
    return [name, outcome, f"{time.process_time() - start:.1f}", target]


def main() -> None:
    print_table("Proofs for all t", ["claim", "outcome", "CPU s", "target"], (row(*case) for case in CASES))


if __name__ == "__main__":
    main()
