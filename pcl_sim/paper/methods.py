"""The methods that we measure, and their errors (%) on the unlabelled rows."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from sklearn.neighbors import KNeighborsClassifier
from sklearn.semi_supervised import LabelPropagation, LabelSpreading

from pcl_sim.engine import Summary, summarize
from pcl_sim.learn import ParticleCompetitionClassifier
from pcl_sim.learn.classifier import DEFAULT_RULES, Matrix
from pcl_sim.learn.neighbours import NeighbourGraph
from pcl_sim.learn.workload import PAPER_MOVES_PER_VERTEX, steps_for
from pcl_sim.paper.datasets import partly_labelled
from pcl_theory.problem.model import Model

Graph: TypeAlias = sparse.csr_array

PRINTED, PAPER, DEFAULT = "as printed", "paper's rules", "our default"
PEERS = ("1-NN", "LP", "LGC")
SAME_GRAPH = "LGC on our graph"

NEIGHBOURS, PAPER_NEIGHBOURS = 10, 5
_SPREADERS = {"LP": LabelPropagation, "LGC": LabelSpreading}
SAME_GRAPH_ALPHA = 0.9  # the best of 0.2, 0.9 and 0.99 on splits 1–6 of Chapelle's sets

COLUMNS_EXPLAINED = f"""\
- **{PRINTED}** is quoted from the paper, as is every row marked "quoted". All else was measured in \
simulations, unless it is called exact or estimated.
- **{PAPER}** is Algorithm 1. The paper gives no run length, and its ε rule can stop at once (Fig. 3), so \
a run makes {PAPER_MOVES_PER_VERTEX} moves per vertex, all particles together. A figure is the mean over \
single runs. An undecided vertex gets a class at random, and nobody owns a tied vertex. Two rows are joined \
if either is among the other's k nearest.
- **{DEFAULT}** is `ParticleCompetitionClassifier()`, the same for all data. Unlike the paper, it weighs \
edges, and removes noise from data with 50 features or more.
- **1-NN, LP and LGC** are scikit-learn's KNeighborsClassifier, LabelPropagation and LabelSpreading on the \
same labels, the last two with {NEIGHBOURS} neighbours and otherwise their defaults. Where the data are a \
graph they use it, and 1-NN counts its edges.
- **{SAME_GRAPH}** is LabelSpreading with α = {SAME_GRAPH_ALPHA} on the graph of our default. What our \
default gains over it is due to the particles, and the rest to the graph."""


def error(predicted: np.ndarray, classes: np.ndarray, labelled: np.ndarray) -> float:
    """Return the percentage of unlabelled rows that were given a wrong class.

    >>> error(np.array([0, 0, 1]), np.array([0, 1, 1]), labelled=np.array([0]))
    50.0
    """
    return 100 * float(np.delete(predicted != classes, labelled).mean())


def peer_predictions(peer: str, X: np.ndarray | sparse.csr_array, y: np.ndarray) -> np.ndarray:
    """Return a peer's class for each row of features, from y with -1 for unlabelled."""
    if peer == "1-NN":
        return KNeighborsClassifier(1).fit(X[y >= 0], y[y >= 0]).predict(X)
    return _SPREADERS[peer](kernel="knn", n_neighbors=NEIGHBOURS).fit(X, y).transduction_


def graph_peer_predictions(peer: str, graph: Graph, y: np.ndarray, **parameters: Any) -> np.ndarray:
    """Return a peer's class for each vertex of a graph. Like the others, 1-NN gives 0 to those cut off."""
    if peer == "1-NN":
        options = {"unweighted": True, "min_only": True, "return_predecessors": True}
        nearest = csgraph.dijkstra(graph, indices=np.flatnonzero(y >= 0), **options)[2]
        return np.where(nearest >= 0, y[nearest.clip(min=0)], 0)
    spreader = _SPREADERS[peer](kernel=lambda *_: graph.copy(), **parameters)
    return spreader.fit(np.zeros((len(y), 1)), y).transduction_


def same_graph_predictions(fitted: ParticleCompetitionClassifier, y: np.ndarray) -> np.ndarray:
    """Return LabelSpreading's class for each row, on the graph that the particles walked."""
    graph, labels = fitted.model_.adjacency, np.full(fitted.model_.n_vertices, -1)
    labels[fitted.vertices_] = y
    spread = graph_peer_predictions("LGC", graph, labels, alpha=SAME_GRAPH_ALPHA, max_iter=1000)
    return spread[fitted.vertices_]


def error_rows(
    case: dict[str, Any], X: Any, model: Model, classes: np.ndarray, seed: int, runs: int = 1
) -> list[dict[str, Any]]:
    """Return a row for each method: the paper's rules on `model`, and the others on X with its labels."""
    labelled = np.array(model.homes)
    y = partly_labelled(classes, labelled)
    fitted = ParticleCompetitionClassifier(n_jobs=1, random_state=seed).fit(X, y)
    predictions = {DEFAULT: fitted.transduction_} | {peer: peer_predictions(peer, X, y) for peer in PEERS}
    predictions[SAME_GRAPH] = same_graph_predictions(fitted, y)
    errors = {PAPER: paper_error(model, classes, runs, seed)}
    errors |= {method: error(predicted, classes, labelled) for method, predicted in predictions.items()}
    return [{**case, "method": method, "error": wrong} for method, wrong in errors.items()]


def graph_error(
    method: str, graph: Graph, classes: np.ndarray, labelled: np.ndarray, seed: int, **parameters: Any
) -> float:
    """Return the error on a graph of one run under the paper's rules, of our default, or of a peer."""
    if method == PAPER:
        return paper_error(paper_model(graph, classes, labelled, **parameters), classes, 1, seed)
    y = partly_labelled(classes, labelled)
    if method in PEERS:
        return error(graph_peer_predictions(method, graph, y, **parameters), classes, labelled)
    ours = ParticleCompetitionClassifier(affinity="precomputed", n_jobs=1, random_state=seed, **parameters)
    return error(ours.fit(graph, y).transduction_, classes, labelled)


def plain_graph(X: Matrix, k: int = PAPER_NEIGHBOURS) -> Graph:
    """Return the paper's graph: rows are joined if either is among the other's k nearest."""
    return NeighbourGraph(X, k).adjacency


def paper_model(graph: Graph, classes: np.ndarray, labelled: np.ndarray, **parameters: Any) -> Model:
    """Return the model under the paper's rules, with a particle on each `labelled` vertex."""
    return Model(graph, dict(zip(labelled.tolist(), classes[labelled].tolist(), strict=True)), **parameters)


def with_our_defaults(model: Model) -> Model:
    """Return the model with the λ, Δ and rules of our default."""
    ours = ParticleCompetitionClassifier()
    return model.replace(lam=ours.lam, delta=ours.delta, rules=DEFAULT_RULES)


def paper_error(model: Model, classes: np.ndarray, runs: int, seed: int) -> float:
    """Return the mean error of `runs` single runs of the usual length."""
    steps = steps_for(PAPER_MOVES_PER_VERTEX, model.n_vertices, model.n_particles)
    return run_error(summarize(model, steps, runs=runs, seed=seed, n_jobs=1), classes)


def run_error(summary: Summary, classes: np.ndarray) -> float:
    """Return the mean error of the summary's single runs; an undecided vertex gets a class at random."""
    model = summary.model
    right = summary.frequencies * (classes[:, None] == model.classes)
    hits = right.sum(axis=1) + summary.undecided / len(model.classes)
    return 100 * (1 - float(np.delete(hits, model.homes).mean()))
