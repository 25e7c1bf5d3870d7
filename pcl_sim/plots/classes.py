"""Classified rows in the plane."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.decomposition import PCA
from sklearn.utils.validation import check_is_fitted

from pcl_sim.plots.graph import vertex_places
from pcl_theory.display import drawing, layout
from pcl_theory.problem.errors import InputValueError

if TYPE_CHECKING:
    from pcl_sim.learn import ParticleCompetitionClassifier

_MOST_NAMED_CLASSES = 40
_FAINTEST = 0.2


def plot_classes(
    classifier: "ParticleCompetitionClassifier", ax: Axes | None = None, *, points: ArrayLike | None = None
) -> Axes:
    """Draw each row in its predicted class, the paler the less confident.

    Labelled rows are larger, with a black edge. Rows that were not reached, or abstained on, are crosses.

    Parameters
    ----------
    classifier : ParticleCompetitionClassifier
        It must be fitted.
    ax : matplotlib axes, optional
        By default, those of a new figure.
    points : array of shape (n_samples, 2), optional
        Where to draw the rows. By default their features, or the first two principal components of more,
        or a force-directed layout of a graph.

    Returns
    -------
    matplotlib.axes.Axes
        What was drawn on.
    """
    check_is_fitted(classifier)
    places, names = _default_places(classifier) if points is None else (np.asarray(points, dtype=float), None)
    if places.shape != (len(classifier.labelled_), 2):
        raise InputValueError(
            f"points must have the shape ({len(classifier.labelled_)}, 2), not {places.shape}"
        )
    ax = layout.axes_or_new(ax, (5.6, 4.6))
    classes, labelled = classifier.classes_.tolist(), classifier.labelled_
    unknown = classifier.abstained_ | ~classifier.reached_
    lead = (classifier.confidence_ * len(classes) - 1) / (len(classes) - 1) if classes[1:] else ~unknown
    opacity = (_FAINTEST + (1 - _FAINTEST) * lead).clip(0, 1)
    area = float(np.clip(12_000 / len(places), 3, 30)) * layout.zoom(ax, (4.3, 3.2))
    shown: list[tuple[Any, str]] = []
    x, y = places.T
    for index, (label, colour) in enumerate(zip(classes, drawing.class_colours(classes), strict=True)):
        style: dict[str, Any] = {"color": colour, "marker": drawing.MARKERS[index % len(drawing.MARKERS)]}
        members = (classifier.transduction_ == label) & ~unknown
        if (predicted := members & ~labelled).any():
            ax.scatter(x[predicted], y[predicted], area, alpha=opacity[predicted], linewidths=0, **style)
        homes = members & labelled
        ax.scatter(x[homes], y[homes], 3 * area, edgecolors=drawing.ink(), linewidths=0.8, zorder=3, **style)
        if len(classes) <= _MOST_NAMED_CLASSES:
            shown.append((layout.key(**style), drawing.literal(label)))
    shown.append((layout.key("o", color=drawing.ink(), fillstyle="none"), "labelled"))
    if unknown.any():
        name = "no answer" if classifier.abstained_.any() else "not reached"
        crosses = ax.scatter(x[unknown], y[unknown], area, drawing.NEUTRAL, marker="x", lw=0.8, label=name)
        shown.append((crosses, name))
    if names:
        ax.set(xlabel=drawing.literal(names[0]), ylabel=drawing.literal(names[1]))
    elif points is None:
        ax.set_axis_off()
    layout.add_legend(ax, shown)
    return ax


def _default_places(classifier: "ParticleCompetitionClassifier") -> tuple[np.ndarray, list[str] | None]:
    """A place for each row, and the names of the axes if they mean something."""
    X = classifier.X_
    if X is None:
        return vertex_places(classifier.model_), None
    if min(X.shape) > 2 and (X.max(axis=0) != X.min(axis=0)).sum():
        places = np.asarray(PCA(2, random_state=0).fit_transform(X))
        return places, ["first principal component", "second principal component"]
    places = X[:, :2] @ np.eye(min(2, X.shape[1]))  # dense, whatever X is
    names = list(getattr(classifier, "feature_names_in_", ["feature 1", "feature 2"]))
    if X.shape[1] == 1:
        return np.column_stack([places, np.arange(len(places))]), [names[0], "row"]
    return places, names
