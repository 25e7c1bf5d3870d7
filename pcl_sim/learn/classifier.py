"""The paper's Algorithm 1, and a more accurate default, as a scikit-learn estimator."""

import math
import numbers
import warnings
from typing import Any, Self

import networkx as nx
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from pcl_sim.engine import Summary, summarize
from pcl_sim.learn.errors import as_input_errors
from pcl_sim.learn.labels import NO_CLASS, decode, encode
from pcl_sim.learn.neighbours import NeighbourGraph, merge_copies
from pcl_sim.learn.votes import as_shares, leaders, neighbourhood_votes
from pcl_theory.answers.result import Progress
from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import as_count
from pcl_theory.problem.rules import Rules

DEFAULT_RULES = Rules(reanimation="home", teams="shared")
PAPER_MOVES_PER_VERTEX = 500  # rivals each have a count to build up, so they settle later than teams
_MOST_MOVES_PER_VERTEX = 10_000  # under the ε rule

_CHOICES = {
    "affinity": ("knn", "precomputed"),
    "weights": ("gaussian", "uniform"),
    "readout": ("neighbourhood", "domination"),
    "denoise": (True, False),
    "merge_duplicates": (True, False),
}


def steps_for(model: Model, moves_per_vertex: int) -> int:
    """Return the steps in which all particles together make that many moves per vertex."""
    return math.ceil(moves_per_vertex * model.n_vertices / model.n_particles)


class UnreachedWarning(UserWarning):
    """Some rows were reached by no particle, so the competition says nothing about them."""


class ParticleCompetitionClassifier(ClassifierMixin, BaseEstimator):
    """Semi-supervised classification by particle competition (Silva and Zhao, 2012).

    Each labelled row sends out a particle, which walks on a graph of the rows and competes for them.
    The defaults are tuned for accuracy; `paper` gives the paper's Algorithm 1.

    Parameters
    ----------
    affinity : {"knn", "precomputed"}, default "knn"
        Whether X holds features, or is an adjacency matrix of non-negative similarities.
    n_neighbors : int, default 10
    metric : str or callable, default "euclidean"
        As in `sklearn.neighbors.NearestNeighbors`. Columns are not rescaled.
    weights : {"gaussian", "uniform"}, default "gaussian"
        Choose and weigh neighbours by their locally scaled distance, or give the nearest a weight of 1.
    denoise : bool, default True
        With 50 features or more, measure Euclidean distances mainly along the principal components
        that stand above the noise.
    merge_duplicates : bool, default True
        Whether equal unlabelled rows share one vertex.
    lam, delta : number, default 0.6 and 0.5
        λ and Δ, as in `pcl_theory.Model`.
    rules : Rules, optional
        By default ``Rules(reanimation="home", teams="shared")``.
    n_runs : int, default 20
    moves_per_vertex : int, default 50
        The length of a run: all particles together make so many moves for each vertex.
    steps : int, optional
        The length of a run in steps, in place of `moves_per_vertex`.
    epsilon : number, optional
        Stop by the paper's ε rule; at the latest after `steps`, or else 10,000 moves per vertex.
    readout : {"neighbourhood", "domination"}, default "neighbourhood"
        Probabilities from the visits to a vertex's neighbours, or the paper's team levels (section II-D).
    unlabelled : default -1
        What marks an unlabelled row in y, besides None, NaN and blank text. With None, -1 is a class.
    min_confidence : float in [0, 1], optional
        Abstain, by predicting `unlabelled`, below this probability and on unreached rows.
    n_jobs : int, optional
        Threads. The result does not depend on them.
    random_state : int, RandomState or None

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_samples,)
        Each row's class; a labelled row keeps its own. Ties are drawn by lot.
    label_distributions_ : ndarray of shape (n_samples, n_classes)
        The probabilities behind it; `confidence_` is each row's highest.
    domination_ : ndarray of shape (n_samples, n_classes)
        The teams' levels, as a mean over the simulated runs.
    agreement_ : ndarray of shape (n_samples,)
        The share of runs in which the most probable class dominated the row.
    labelled_, reached_, abstained_ : boolean ndarrays of shape (n_samples,)
    model_ : pcl_theory.Model
        The model that was simulated; row i is its vertex ``vertices_[i]``.
    X_ : array or sparse matrix
        The fitted features; None if X was precomputed.
    n_steps_ : float
        The mean length of a run.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [10], [11], [12]], ["low", None, None, None, None, "high"]
    >>> classifier = ParticleCompetitionClassifier(n_neighbors=2, random_state=0).fit(X, y)
    >>> classifier.transduction_.tolist(), classifier.predict([[9]]).tolist()
    (['low', 'low', 'low', 'high', 'high', 'high'], ['high'])
    """

    def __init__(
        self,
        *,
        affinity: str = "knn",
        n_neighbors: int = 10,
        metric: Any = "euclidean",
        weights: str = "gaussian",
        denoise: bool = True,
        merge_duplicates: bool = True,
        lam: Any = 0.6,
        delta: Any = 0.5,
        rules: Rules | None = None,
        n_runs: int = 20,
        moves_per_vertex: int = 50,
        steps: int | None = None,
        epsilon: Any = None,
        readout: str = "neighbourhood",
        unlabelled: Any = -1,
        min_confidence: float | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.affinity = affinity
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.weights = weights
        self.denoise = denoise
        self.merge_duplicates = merge_duplicates
        self.lam = lam
        self.delta = delta
        self.rules = rules
        self.n_runs = n_runs
        self.moves_per_vertex = moves_per_vertex
        self.steps = steps
        self.epsilon = epsilon
        self.readout = readout
        self.unlabelled = unlabelled
        self.min_confidence = min_confidence
        self.n_jobs = n_jobs
        self.random_state = random_state

    @classmethod
    def paper(cls, **parameters: Any) -> Self:
        """Return the paper's Algorithm 1: one run under its rules, on the plain 5-neighbour graph.

        It stops after 500 moves per vertex, as section II-E allows; ``epsilon=0.05`` gives line 23's rule.
        """
        graph = {"n_neighbors": 5, "weights": "uniform", "denoise": False, "merge_duplicates": False}
        walk = {"lam": 0.6, "delta": 0.07, "rules": Rules(), "moves_per_vertex": PAPER_MOVES_PER_VERTEX}
        return cls(**{**graph, **walk, "n_runs": 1, "readout": "domination", **parameters})

    def fit(self, X: Any, y: Any, progress: Progress | None = None) -> Self:
        """Classify the unlabelled rows of X. `progress` is called with (steps done, total)."""
        self._check_parameters()
        X = self._checked(X, reset=True)
        classes, codes = encode(y, self.unlabelled)
        with as_input_errors():
            check_consistent_length(X, codes)
        labelled = codes != NO_CLASS
        if len(classes) == 1:
            warnings.warn(
                f"only one class is labelled, so every row gets {classes.tolist()[0]!r}; if "
                f"{self.unlabelled!r} is a class too, name another marker of unlabelled rows",
                stacklevel=2,
            )
        vertices, neighbours = self._build_graph(X, labelled, len(classes))
        labels = dict(zip(vertices[labelled].tolist(), classes[codes[labelled]].tolist(), strict=True))
        rules = DEFAULT_RULES if self.rules is None else self.rules
        model = Model(
            neighbours.adjacency if neighbours else X, labels, lam=self.lam, delta=self.delta, rules=rules
        )
        with as_input_errors("random_state"):
            seed = int(check_random_state(self.random_state).randint(2**31))
        summary = self._compete(model, seed, progress)

        votes = neighbourhood_votes(summary, neighbours) if self.readout == "neighbourhood" else summary.mean
        teams = [model.team(label) for label in classes.tolist()]
        self._neighbours, self._votes = neighbours, votes[:, teams]
        self._reached = summary.reached > 0
        winners = leaders(self._votes, np.random.default_rng(seed))[vertices]
        self.classes_, self.model_, self.vertices_ = classes, model, vertices
        self.n_steps_ = summary.mean_steps
        self.X_ = None if self._pairwise else X
        self.label_distributions_ = self._votes[vertices]
        self.confidence_ = self.label_distributions_.max(axis=1)
        self.domination_ = summary.mean[:, teams][vertices]
        self.labelled_, self.reached_ = labelled, self._reached[vertices]
        self.agreement_ = summary.frequencies[vertices, np.take(teams, winners)] * self.reached_
        self.abstained_ = self._abstains(self.confidence_, self.reached_)
        self.transduction_ = decode(classes, np.where(self.abstained_, NO_CLASS, winners), self.unlabelled)
        self._warn_of_unreached(self.reached_, "were reached by no particle (see reached_)")
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return class probabilities for new rows: the weighted mean of their fitted neighbours'.

        With ``affinity="precomputed"``, X holds their similarities to the fitted rows.
        """
        return self._extend(X)[0]

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable class of new rows, or `unlabelled` where the classifier abstains."""
        codes = self._predicted_codes(X)
        return decode(self.classes_, codes, self.unlabelled)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy of `predict` on the labelled rows alone; an abstention is a miss."""
        classes, codes = encode(y, self.unlabelled)
        predicted = self._predicted_codes(X)
        with as_input_errors():
            check_consistent_length(predicted, codes, sample_weight)
        given, fitted = classes.tolist()[0], self.classes_.tolist()[0]
        if isinstance(given, str) != isinstance(fitted, str):
            raise InputValueError(
                f"y has classes such as {given!r}, and the fit had {fitted!r}; use one kind"
            )
        labelled = codes != NO_CLASS
        hits = (self.classes_.astype(object)[predicted] == classes.astype(object)[codes]) & (
            predicted != NO_CLASS
        )
        weights = None if sample_weight is None else np.asarray(sample_weight)[labelled]
        if weights is not None and not weights.any():
            raise InputValueError("sample_weight is 0 on every labelled row, so there is nothing to score")
        return float(np.average(hits[labelled], weights=weights))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self._pairwise
        # scikit-learn's checks would pass a linear kernel, in which far rows are the most similar.
        tags.classifier_tags.poor_score = self.affinity == "precomputed"
        return tags

    @property
    def _pairwise(self) -> bool:
        return "precomputed" in (self.affinity, self.metric)

    def _check_parameters(self) -> None:
        for name, (default, other) in _CHOICES.items():
            if getattr(self, name) not in (default, other):
                raise InputValueError(f"{name} must be {default!r} or {other!r}, not {getattr(self, name)!r}")
        for name in ("n_neighbors", "n_runs", "moves_per_vertex"):
            as_count(getattr(self, name), name, minimum=1)
        least = self.min_confidence
        if least is not None and not (isinstance(least, numbers.Real) and 0 <= float(least) <= 1):
            raise InputValueError(f"min_confidence must be None or a number in [0, 1], not {least!r}")

    def _checked(self, X: Any, reset: bool) -> Any:
        if isinstance(X, nx.Graph):
            raise InputTypeError(
                "X must be a matrix; for a graph, give networkx.to_scipy_sparse_array(graph) with "
                "affinity='precomputed'"
            )
        with as_input_errors():
            X = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64)
        if self._pairwise:
            with as_input_errors():
                check_non_negative(
                    X, "the classifier: a precomputed matrix must be at least 0, so clip or shift it"
                )
            if reset and X.shape[0] != X.shape[1]:
                raise InputValueError(f"a precomputed matrix must be square, not of shape {X.shape}")
        return X

    def _build_graph(
        self, X: Any, labelled: np.ndarray, n_classes: int
    ) -> tuple[np.ndarray, NeighbourGraph | None]:
        """Each row's vertex, and the graph unless X is one already."""
        vertices = np.arange(len(labelled))
        if self.affinity == "precomputed":
            return vertices, None
        if self.merge_duplicates and not self._pairwise:
            vertices = merge_copies(X, ~labelled)
            X = X[np.unique(vertices, return_index=True)[1]]
        return vertices, NeighbourGraph(
            X,
            self.n_neighbors,
            self.metric,
            gaussian=self.weights == "gaussian",
            denoise_for=n_classes if self.denoise else None,
            n_jobs=self.n_jobs,
        )

    def _compete(self, model: Model, seed: int, progress: Progress | None) -> Summary:
        moves = self.moves_per_vertex if self.epsilon is None else _MOST_MOVES_PER_VERTEX
        steps = steps_for(model, moves) if self.steps is None else as_count(self.steps, "steps", minimum=1)
        return summarize(
            model,
            steps,
            runs=self.n_runs,
            seed=seed,
            n_jobs=self.n_jobs,
            epsilon=self.epsilon,
            progress=progress,
        )

    def _extend(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities of new rows, and whether each has a neighbour that was reached."""
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        weights = self._neighbours.attach(X) if self._neighbours else X
        probabilities, reached = as_shares(weights @ self._votes), weights @ self._reached > 0
        probabilities[~probabilities.any(axis=1)] = self.label_distributions_[self.labelled_].mean(axis=0)
        self._warn_of_unreached(reached, "have no neighbour that a particle reached")
        return probabilities, reached

    def _predicted_codes(self, X: Any) -> np.ndarray:
        probabilities, reached = self._extend(X)
        return np.where(
            self._abstains(probabilities.max(axis=1), reached), NO_CLASS, probabilities.argmax(axis=1)
        )

    def _abstains(self, confidence: np.ndarray, reached: np.ndarray) -> np.ndarray:
        if self.min_confidence is None:
            return np.zeros(len(reached), dtype=bool)
        return ~reached | (confidence < self.min_confidence)

    def _warn_of_unreached(self, reached: np.ndarray, what: str) -> None:
        if not reached.all():
            fate = (
                "their classes are guesses"
                if self.min_confidence is None
                else "the classifier abstains on them"
            )
            warnings.warn(
                f"{np.count_nonzero(~reached):,} of {len(reached):,} rows {what}, so {fate}; "
                "label some of them, or use more neighbours or steps",
                UnreachedWarning,
                stacklevel=3,
            )
