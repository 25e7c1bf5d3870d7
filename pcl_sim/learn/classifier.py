"""The paper's Algorithm 1, and a more accurate default, as a scikit-learn estimator."""

import numbers
import warnings
from collections.abc import Hashable, Mapping
from typing import Any, Self, TypeAlias

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from pcl_sim.engine import summarize
from pcl_sim.learn import precomputed
from pcl_sim.learn.labels import NO_CLASS, decode, encode, marker_for
from pcl_sim.learn.markers import check_classes, check_wrappers
from pcl_sim.learn.metrics import Metric
from pcl_sim.learn.neighbours import NeighbourGraph, merge_copies
from pcl_sim.learn.votes import as_shares, leaders, neighbourhood_votes
from pcl_sim.learn.workload import PAPER_MOVES_PER_VERTEX, check_workload, stage, steps_for
from pcl_theory.problem.checks import check_jobs, check_progress
from pcl_theory.problem.errors import InputTypeError, InputValueError, as_input_errors
from pcl_theory.problem.model import Model
from pcl_theory.problem.numbers import Number, as_count
from pcl_theory.problem.rules import Rules
from pcl_theory.problem.variants import Variant
from pcl_theory.runtime.progress import Progress

Matrix: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix
RandomSeed: TypeAlias = int | np.random.RandomState | None

DEFAULT_RULES = Rules(reanimation="home", teams="shared")
_MOST_MOVES_PER_VERTEX = 10_000  # under the ε rule

_CHOICES = {
    "affinity": ("knn", "precomputed"),
    "weights": ("gaussian", "uniform"),
    "readout": ("neighbourhood", "domination"),
    **dict.fromkeys(("denoise", "merge_duplicates", "check_matrix"), (True, False)),
}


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
        How many of its nearest rows each row is joined to.
    metric : str or callable, default "euclidean"
        The distance, as in `sklearn.neighbors.NearestNeighbors`. With "precomputed", X holds the distances;
        a sparse X gives only those that it stores. Columns are not rescaled.
    metric_params : dict, optional
        The metric's own arguments, such as ``{"p": 3}``. Without them, "seuclidean" and "mahalanobis"
        estimate theirs from X.
    check_matrix : bool, default True
        Refuse precomputed similarities that look like distances or fill one triangle, and the reverse.
    weights : {"gaussian", "uniform"}, default "gaussian"
        Choose and weigh neighbours by their locally scaled distance, or give the nearest a weight of 1.
    denoise : bool, default True
        With 50 features or more, measure Euclidean distances mainly along the principal components
        that stand above the noise.
    merge_duplicates : bool, default True
        Whether equal unlabelled rows share one vertex.
    lam : number, default 0.6
        The share λ of moves that prefer the particle's own territory (eq. 1).
    delta : number, default 0.5
        The energy Δ that a particle gains or loses in a step (eq. 6).
    rules : Rules, optional
        The cases that the paper leaves open. By default ``Rules(reanimation="home", teams="shared")``.
    dynamics : Dynamics, optional
        Your own variant of the rules. One that replaces only local methods runs compiled.
    n_runs : int, default 20
        How many independent runs vote, up to a million. A fit makes at most 10¹² moves.
    moves_per_vertex : int, default 50
        The length of a run: all particles together make so many moves for each vertex.
    steps : int, optional
        The length of a run in steps, in place of `moves_per_vertex`.
    epsilon : number, optional
        Stop by the paper's ε rule; at the latest after `steps`, or else 10,000 moves per vertex.
    readout : {"neighbourhood", "domination"}, default "neighbourhood"
        Probabilities from the visits to a vertex's neighbours, or the paper's team levels (section II-D).
    unlabelled : hashable, default -1
        What marks an unlabelled row in y, besides None, NaN and blank text. A class that looks like such a
        marker is refused. With None, every other value is a class. Beside +1 alone, -1 is a class too.
    min_confidence : float in [0, 1], optional
        Abstain, by predicting `unlabelled`, below this probability and on unreached rows.
    n_jobs : int, optional
        The number of threads. The result does not depend on it.
    random_state : int, RandomState or None
        Seeds the runs, and the lots that decide ties.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, sorted.
    transduction_ : ndarray of shape (n_samples,)
        Each row's class; a labelled row keeps its own. Ties are drawn by lot.
    label_distributions_ : ndarray of shape (n_samples, n_classes)
        The probabilities behind it; `confidence_` is each row's highest.
    domination_ : ndarray of shape (n_samples, n_classes)
        The teams' levels, as a mean over the simulated runs.
    agreement_ : ndarray of shape (n_samples,)
        The share of runs in which the most probable class dominated the row.
    labelled_, reached_, abstained_ : boolean ndarrays of shape (n_samples,)
        Whether y gave the row a class, whether a particle came to it, and whether its answer is withheld.
    model_ : pcl_theory.Model
        The model that was simulated; row i is its vertex ``vertices_[i]``.
    X_ : array or sparse matrix
        The fitted features; None if X was precomputed.
    n_steps_ : float
        The mean length of a run.

    See Also
    --------
    pcl_sim.learn.holdout_accuracy : Estimate the accuracy of `transduction_`.
    pcl_sim.learn.LabelledKFold : Cross-validation on the labelled rows.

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
        metric: Metric = "euclidean",
        metric_params: Mapping[str, object] | None = None,
        check_matrix: bool = True,
        weights: str = "gaussian",
        denoise: bool = True,
        merge_duplicates: bool = True,
        lam: Number = 0.6,
        delta: Number = 0.5,
        rules: Rules | None = None,
        dynamics: Variant | None = None,
        n_runs: int = 20,
        moves_per_vertex: int = 50,
        steps: int | None = None,
        epsilon: Number | None = None,
        readout: str = "neighbourhood",
        unlabelled: Hashable = -1,
        min_confidence: float | None = None,
        n_jobs: int | None = None,
        random_state: RandomSeed = None,
    ) -> None:
        self.affinity = affinity
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.metric_params = metric_params
        self.check_matrix = check_matrix
        self.weights = weights
        self.denoise = denoise
        self.merge_duplicates = merge_duplicates
        self.lam = lam
        self.delta = delta
        self.rules = rules
        self.dynamics = dynamics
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
    def paper(cls, **parameters: object) -> Self:
        """Return the paper's Algorithm 1: one run under its rules, on the plain 5-neighbour graph.

        It stops after 500 moves per vertex, as section II-E allows; ``epsilon=0.05`` gives line 23's rule.

        Parameters
        ----------
        **parameters
            Any parameters of the class, to replace the paper's.

        Returns
        -------
        ParticleCompetitionClassifier
            A classifier that is not yet fitted.
        """
        graph = {"n_neighbors": 5, "weights": "uniform", "denoise": False, "merge_duplicates": False}
        walk = {"lam": 0.6, "delta": 0.07, "rules": Rules(), "moves_per_vertex": PAPER_MOVES_PER_VERTEX}
        settings: dict[str, Any] = {**graph, **walk, "n_runs": 1, "readout": "domination", **parameters}
        return cls(**settings)

    def fit(self, X: Matrix, y: ArrayLike, progress: Progress | None = None) -> Self:
        """Classify the unlabelled rows of X; `transduction_` then holds every row's class.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The features, or a square precomputed matrix.
        y : array-like of shape (n_samples,)
            Text or whole numbers, with None, NaN or `unlabelled` where the class is unknown.
        progress : callable, optional
            Called with (work done, total). The search for neighbours, if there is one, is the first half.

        Returns
        -------
        ParticleCompetitionClassifier
            This classifier, fitted. After an error it is not fitted, whatever it was before.
        """
        try:
            self._fit(X, y, progress)
            self._warn_of_unreached(self.reached_, "were reached by no particle (see reached_)")
        except BaseException:
            for name in [name for name in vars(self) if name.endswith("_")]:
                delattr(self, name)
            raise
        return self

    def _fit(self, X: Matrix, y: ArrayLike, progress: Progress | None) -> None:
        self._check_parameters()
        check_progress(progress)
        with as_input_errors("random_state"):
            generator = check_random_state(self.random_state)
        X = self._checked(X, reset=True)
        self._marker = marker_for(y, self.unlabelled)
        classes, codes = encode(y, self._marker)
        with as_input_errors():
            check_consistent_length(X, codes)
        labelled = codes != NO_CLASS
        check_wrappers(self.unlabelled)
        merging = self.merge_duplicates and not self._pairwise
        vertices = merge_copies(X, ~labelled) if merging else np.arange(len(codes))
        distinct = np.unique(vertices, return_index=True)[1]
        steps = self._steps(n_vertices=len(distinct), n_particles=int(labelled.sum()))
        total = int(self.n_runs) * steps
        searched = 0 if self.affinity == "precomputed" else total // 2
        neighbours = self._build_graph(X, distinct, len(classes), stage(progress, 0, searched, total))
        labels = dict(zip(vertices[labelled].tolist(), classes[codes[labelled]].tolist(), strict=True))
        rules = DEFAULT_RULES if self.rules is None else self.rules
        graph = neighbours.adjacency if neighbours else X
        model = Model(graph, labels, lam=self.lam, delta=self.delta, rules=rules, dynamics=self.dynamics)
        check_classes(classes, codes[distinct], self._marker, model.adjacency)
        seed = int(generator.randint(2**31))
        work: dict[str, Any] = {"n_jobs": self.n_jobs, "progress": stage(progress, searched, total, total)}
        summary = summarize(model, steps, runs=self.n_runs, seed=seed, epsilon=self.epsilon, **work)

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
        self.transduction_ = decode(classes, np.where(self.abstained_, NO_CLASS, winners), self._marker)

    def predict_proba(self, X: Matrix) -> np.ndarray:
        """Return class probabilities for new rows: the weighted mean of their fitted neighbours'.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The new rows. After a precomputed matrix, their similarities or distances to the fitted rows.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The probabilities, in the order of `classes_`.
        """
        return self._extend(X)[0]

    def predict(self, X: Matrix) -> np.ndarray:
        """Return the most probable class of new rows, or `unlabelled` where the classifier abstains.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The new rows. After a precomputed matrix, their similarities or distances to the fitted rows.

        Returns
        -------
        ndarray of shape (n_samples,)
            The classes.
        """
        codes = self._predicted_codes(X)
        return decode(self.classes_, codes, self._marker)

    def score(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy of `predict` on the labelled rows alone; an abstention is a miss.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The new rows. After a precomputed matrix, their similarities or distances to the fitted rows.
        y : array-like of shape (n_samples,)
            Their true classes, marked as for `fit`.
        sample_weight : array-like of shape (n_samples,), optional
            What each row counts for.

        Returns
        -------
        float
            The share of the labelled rows that are right.
        """
        predicted = self._predicted_codes(X)
        classes, codes = encode(y, self._marker)
        with as_input_errors():
            check_consistent_length(predicted, codes, sample_weight)
        given, fitted = classes.tolist()[0], self.classes_.tolist()[0]
        if isinstance(given, str) != isinstance(fitted, str):
            raise InputValueError(f"y has classes such as {given!r}, and the fit had {fitted!r}")
        labelled = codes != NO_CLASS
        hits = self.classes_.astype(object)[predicted] == classes.astype(object)[codes]
        hits &= predicted != NO_CLASS
        with as_input_errors("sample_weight"):
            weights = None if sample_weight is None else np.asarray(sample_weight, dtype=float)[labelled]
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
        check_jobs(self.n_jobs)
        if not isinstance(self.metric_params, Mapping | None):
            raise InputTypeError(f"metric_params must be a dict like {{'p': 3}}, not {self.metric_params!r}")
        least = self.min_confidence
        if least is not None and not (isinstance(least, numbers.Real) and 0 <= float(least) <= 1):
            raise InputValueError(f"min_confidence must be None or a number in [0, 1], not {least!r}")

    def _checked(self, X: Any, reset: bool) -> Any:
        if isinstance(X, nx.Graph):
            raise InputTypeError(
                "X must be a matrix; for a graph, give networkx.to_scipy_sparse_array(graph) with "
                "affinity='precomputed'"
            )
        if self._pairwise and reset:
            X, self._column_names = precomputed.in_order_of_rows(X)
        elif self._pairwise:
            X = precomputed.in_order(X, self._column_names)
        with as_input_errors():
            X = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64)
        if self._pairwise:
            with as_input_errors():
                check_non_negative(X, "a precomputed matrix; clip or shift it")
            if reset and X.shape[0] != X.shape[1]:
                raise InputValueError(f"a precomputed matrix must be square, not of shape {X.shape}")
        return X

    def _steps(self, n_vertices: int, n_particles: int) -> int:
        if self.steps is None:
            moves = self.moves_per_vertex if self.epsilon is None else _MOST_MOVES_PER_VERTEX
            steps = steps_for(moves, n_vertices, n_particles)
        else:
            steps = as_count(self.steps, "steps", minimum=1)
        # The ε rule may stop a run after one step.
        check_workload(self.n_runs, steps if self.epsilon is None else 1, n_particles)
        return steps

    def _build_graph(
        self, X: Any, distinct: np.ndarray, n_classes: int, progress: Progress | None
    ) -> NeighbourGraph | None:
        """The graph of the rows, unless X is one already."""
        if self.affinity == "precomputed":
            if self.check_matrix:
                precomputed.check_affinities(X)
            return None
        return NeighbourGraph(
            precomputed.as_distances(X, checked=self.check_matrix) if self._pairwise else X,
            self.n_neighbors,
            self.metric,
            metric_params=self.metric_params,
            distinct=None if self._pairwise else distinct,
            gaussian=self.weights == "gaussian",
            denoise_for=n_classes if self.denoise else None,
            n_jobs=self.n_jobs,
            progress=progress,
        )

    def _extend(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities of new rows, and whether each has a neighbour that was reached."""
        check_is_fitted(self)
        check_wrappers(self.unlabelled)  # a wrapper may have fitted us in another process
        X = self._checked(X, reset=False)
        weights = self._neighbours.attach(X) if self._neighbours else X
        probabilities, reached = as_shares(weights @ self._votes), weights @ self._reached > 0
        probabilities[~probabilities.any(axis=1)] = self.label_distributions_[self.labelled_].mean(axis=0)
        self._warn_of_unreached(reached, "have no neighbour that a particle reached")
        return probabilities, reached

    def _predicted_codes(self, X: Any) -> np.ndarray:
        probabilities, reached = self._extend(X)
        abstained = self._abstains(probabilities.max(axis=1), reached)
        return np.where(abstained, NO_CLASS, probabilities.argmax(axis=1))

    def _abstains(self, confidence: np.ndarray, reached: np.ndarray) -> np.ndarray:
        if self.min_confidence is None:
            return np.zeros(len(reached), dtype=bool)
        return ~reached | (confidence < self.min_confidence)

    def _warn_of_unreached(self, reached: np.ndarray, what: str) -> None:
        if not reached.all():
            fate = "their classes are guesses" if self.min_confidence is None else "it abstains on them"
            warnings.warn(
                f"{np.count_nonzero(~reached):,} of {len(reached):,} rows {what}, so {fate}; "
                "label some of them, or use more neighbours or steps",
                UnreachedWarning,
                stacklevel=3,
            )
