"""The problem: a graph, its labelled vertices, and the parameters of the walk (section II)."""

import contextlib
import reprlib
from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NoReturn, assert_never

import numpy as np
from scipy import sparse

from pcl_theory.problem.errors import InputTypeError, InputValueError
from pcl_theory.problem.graph import Arcs, Graph, as_arcs
from pcl_theory.problem.local_rules import LocalRules
from pcl_theory.problem.numbers import Number, as_count, as_fraction, as_positive
from pcl_theory.problem.rules import Rules
from pcl_theory.problem.source import model_source
from pcl_theory.problem.variants import Variant, own_copy

if TYPE_CHECKING:
    import sympy


class Model:
    """An immutable particle-competition problem, for the theory and the simulator alike.

    A particle walks from each labelled vertex, and competes with the others for the rest of the graph.
    Numbers are read exactly: 0.07, "0.07" and "7/100" all mean 7/100.

    Parameters
    ----------
    graph : networkx graph, SciPy sparse matrix or NumPy array
        Entry [i, j] is the weight of the arc i→j. The model keeps its own copy.
    labels : mapping from vertex to class
        One particle per entry, numbered in this order; the vertex is its home. With no labels, each of
        `starts` has a particle without a home, and particle k is its own class, k.
    lam : number, str or sympy.Symbol, default 3/5
        The probability λ that a move prefers the vertices where the particle's level is high (eq. 1).
    delta : number or str, default 7/100
        The energy Δ > 0 that a particle gains on a vertex that it owns, and loses on any other (eq. 6).
    energy_range : pair of numbers, default (0, 1)
        The least and the most energy, (ωmin, ωmax). A particle with the least is exhausted, and jumps.
    starts : sequence of vertices, optional
        Where each particle starts; by default at home.
    rules : Rules, optional
        The cases that the paper leaves open.
    weight : edge attribute, default "weight"
        The attribute of a networkx graph's edges that holds their weights. ``None`` ignores weights.
    dynamics : Dynamics, optional
        Your own variant of the equations. The model keeps its own copy.

    Attributes
    ----------
    vertices : tuple
        The names, in the graph's order.
    adjacency : scipy.sparse.csr_array
        Float weights. A vertex with no way out has a loop of weight 1 here.
    homes, starts : tuple of int
        Per particle, an index into `vertices`. Without labels, `homes` is empty.
    classes : tuple
        In order of first appearance in the labels.
    teams, columns : tuple of int
        Per particle, its index into `classes` and its column of the count matrix N.

    See Also
    --------
    solve : The exact law of a model after t steps.
    pcl_sim.simulate : Random runs of it.
    pcl_sim.files.read_graph : A graph from a file.

    Examples
    --------
    >>> model = Model([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {0: "red", 2: "blue"}, delta=0.25)
    >>> model.homes, model.classes, model.delta
    ((0, 2), ('red', 'blue'), Fraction(1, 4))
    """

    arcs: Arcs
    vertices: tuple[Hashable, ...]
    adjacency: sparse.csr_array
    homes: tuple[int, ...]
    starts: tuple[int, ...]
    classes: tuple[Hashable, ...]
    teams: tuple[int, ...]
    columns: tuple[int, ...]
    lam: Fraction
    delta: Fraction
    energy_range: tuple[Fraction, Fraction]
    rules: Rules
    dynamics: Variant | None
    local_rules: LocalRules
    _rows: dict[int, dict[int, Fraction]]

    def __init__(
        self,
        graph: Graph,
        labels: Mapping[Any, Hashable],
        *,
        lam: "Number | sympy.Symbol" = Fraction(3, 5),
        delta: Number = Fraction(7, 100),
        energy_range: tuple[Number, Number] = (0, 1),
        starts: Iterable[Hashable] | None = None,
        rules: Rules | None = None,
        weight: Hashable | None = "weight",
        dynamics: Variant | None = None,
    ) -> None:
        rules = Rules() if rules is None else rules
        if not isinstance(rules, Rules):
            raise InputTypeError(f"rules must be a Rules, such as Rules(ties='first'), not {rules!r}")
        if isinstance(starts, Mapping | set | frozenset) or not isinstance(starts, Iterable | None):
            raise InputTypeError(
                f"starts must list one vertex per particle, in order, not {reprlib.repr(starts)}"
            )
        if not isinstance(dynamics, Variant | None):
            raise InputTypeError(f"dynamics must be an instance of a subclass of Dynamics, not {dynamics!r}")
        fields = vars(self)
        fields.update(
            lam=_checked_lam(lam),
            delta=as_positive(delta, "delta (Δ)"),
            energy_range=_checked_range(energy_range),
        )
        arcs = as_arcs(graph, weight)
        fields.update(arcs=arcs, vertices=arcs.vertices, adjacency=arcs.float_matrix(), rules=rules, _rows={})
        classes = _checked_classes(labels)
        homes = tuple(map(self.index, labels))
        sites = homes if starts is None else tuple(map(self.index, starts))
        if not homes and not sites:
            raise InputValueError(
                "no labels: give at least one labelled vertex, such as {0: 'red'}, or starts for particles "
                "without homes"
            )
        if homes and len(sites) != len(homes):
            raise InputValueError(f"starts needs one vertex per particle: {len(homes)}, not {len(sites)}")
        classes = classes or list(range(len(sites)))
        team_of = {label: team for team, label in enumerate(dict.fromkeys(classes))}
        teams = tuple(team_of[label] for label in classes)
        fields.update(homes=homes, starts=sites, classes=tuple(team_of), teams=teams)
        dynamics = None if dynamics is None else own_copy(dynamics)
        fields.update(columns=_columns(teams, rules), dynamics=dynamics, local_rules=LocalRules(dynamics))

    @property
    def n_vertices(self) -> int:
        """The number of vertices, V."""
        return len(self.vertices)

    @property
    def n_particles(self) -> int:
        """The number of particles, K."""
        return len(self.starts)

    @property
    def n_columns(self) -> int:
        """The width of N: K, or the number of classes under ``teams="shared"``."""
        return len(self.column_teams)

    @property
    def labels(self) -> dict[Hashable, Hashable]:
        """The class of each labelled vertex, in the order of the particles."""
        return {self.vertices[home]: self.classes[self.teams[k]] for k, home in enumerate(self.homes)}

    @property
    def particle_classes(self) -> tuple[Hashable, ...]:
        """The class of each particle."""
        return tuple(self.classes[team] for team in self.teams)

    @property
    def return_sites(self) -> tuple[int, ...]:
        """Per particle, where it jumps under ``reanimation="home"``: its home, or else its start."""
        return self.homes or self.starts

    @property
    def symbolic(self) -> bool:
        """Whether λ is a sympy symbol."""
        return not isinstance(self.lam, Fraction)

    @cached_property
    def home_columns(self) -> Mapping[int, int]:
        """For the index of each labelled vertex, the column that holds it for ever."""
        return MappingProxyType({home: self.columns[k] for k, home in enumerate(self.homes)})

    @cached_property
    def column_teams(self) -> tuple[int, ...]:
        """Per column of N, its index into `classes`."""
        return tuple(dict(zip(self.columns, self.teams, strict=True)).values())

    @cached_property
    def unlabelled(self) -> tuple[Hashable, ...]:
        """The names of the unlabelled vertices, in the graph's order."""
        return tuple(name for i, name in enumerate(self.vertices) if i not in self.home_columns)

    def index(self, vertex: Hashable) -> int:
        """Return the place of a vertex in `vertices`.

        Parameters
        ----------
        vertex : hashable
            Its name in the graph.

        Returns
        -------
        int
            Its index; an unknown vertex is a ValueError.
        """
        try:
            return self._indices[vertex]
        except (KeyError, TypeError):
            known = reprlib.repr(list(self.vertices[:7]))
            raise InputValueError(f"unknown vertex {vertex!r}; the graph's vertices are {known}") from None

    def check_particle(self, particle: int) -> int:
        """Return `particle` if it numbers one of this model's particles.

        Parameters
        ----------
        particle : int
            From 0 to K − 1.

        Returns
        -------
        int
            The same number; any other is a ValueError.
        """
        if as_count(particle, "particle") >= self.n_particles:
            raise InputValueError(
                f"unknown particle {particle}; they are numbered 0 to {self.n_particles - 1}"
            )
        return int(particle)

    def team(self, label: Hashable) -> int:
        """Return the place of a class in `classes`.

        Parameters
        ----------
        label : hashable
            The class.

        Returns
        -------
        int
            Its index; an unknown class is a ValueError.
        """
        if label not in self.classes:
            raise InputValueError(
                f"unknown class {label!r}; the classes are {reprlib.repr(list(self.classes))}"
            )
        return self.classes.index(label)

    def exact_weights(self, index: int) -> Mapping[int, Fraction]:
        """Return one row of `adjacency` in exact numbers.

        Parameters
        ----------
        index : int
            The index of the vertex that the arcs leave.

        Returns
        -------
        mapping from int to Fraction
            The weight a_ij, by the index j of the arc's head.
        """
        if index not in self._rows:
            self._rows[index] = self.arcs.exact_row(index)
        return MappingProxyType(self._rows[index])

    def replace(self, **changes: Any) -> "Model":
        """Return this model with other arguments.

        Parameters
        ----------
        **changes
            Arguments of `Model`. New `labels` start at home unless `starts` is given. `weight` says how to
            read a new `graph`, and has its usual default: a model keeps only its weights.

        Returns
        -------
        Model
            A new model; this one stays as it is.
        """
        if "weight" in changes and "graph" not in changes:
            weight = changes["weight"]
            raise InputValueError(f"weight={weight!r} needs the graph again: replace(graph=..., weight=...)")
        arguments = self._arguments()
        if "labels" in changes:
            arguments["starts"] = None
        if "dynamics" in changes or self.dynamics is None:
            return Model(**{**arguments, **changes})
        model = Model(**{**arguments, **changes, "dynamics": None})
        vars(model).update(dynamics=self.dynamics, local_rules=self.local_rules)  # a copy already
        return model

    def to_code(self) -> str:
        """Return Python source that builds this model, for a bug report or a test.

        Hypothesis shows it for a failing example.

        Returns
        -------
        str
            Statements, with their imports, that bind an equal `Model` to the name ``model``.

        Examples
        --------
        >>> print(Model([[0, 1, 0], [1, 0, 0.5], [0, 0.5, 0]], {0: "red", 2: "blue"}).to_code())
        import networkx as nx
        from pcl_theory import Model
        <BLANKLINE>
        graph = nx.empty_graph([0, 1, 2])
        graph.add_weighted_edges_from([(0, 1, 1), (1, 2, '1/2')])
        model = Model(graph, {0: 'red', 2: 'blue'}, lam='3/5', delta='7/100')
        """
        return model_source(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))
        # IPython calls this too, where the edges of a large graph would flood the screen.
        if type(printer).__module__.startswith("hypothesis"):
            with contextlib.suppress(InputTypeError):  # a name without source must not hide the failure
                printer.text(f"\n\n{self.to_code()}\n\n")

    def _arguments(self) -> dict[str, Any]:
        return {
            "graph": self.arcs,
            "labels": self.labels,
            "starts": [self.vertices[i] for i in self.starts],
            **{name: getattr(self, name) for name in ("lam", "delta", "energy_range", "rules", "dynamics")},
        }

    @cached_property
    def _indices(self) -> dict[Hashable, int]:
        return {vertex: i for i, vertex in enumerate(self.vertices)}

    @property
    def _parameters(self) -> tuple[Any, ...]:
        particles = (self.homes, self.starts, self.classes, self.teams)
        return (*particles, self.lam, self.delta, self.energy_range, self.rules, self.dynamics)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Model):
            return NotImplemented
        if self._parameters != other._parameters or self.vertices != other.vertices:
            return False
        mine, theirs = self.arcs, other.arcs
        if mine.weights.dtype == theirs.weights.dtype != object and all(
            np.array_equal(getattr(mine, part), getattr(theirs, part))
            for part in ("indptr", "heads", "weights")
        ):
            return True
        return all(mine.exact_row(i) == theirs.exact_row(i) for i in range(self.n_vertices))

    def __hash__(self) -> int:
        return hash((self.n_vertices, self._parameters[:-1]))  # a user's dynamics need not be hashable

    def __getstate__(self) -> dict[str, Any]:
        return self._arguments()

    def __setstate__(self, arguments: dict[str, Any]) -> None:
        Model.__init__(self, **arguments)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a Model is immutable; use model.replace({name}=...)")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("a Model is immutable")

    def __repr__(self) -> str:
        starts = [self.vertices[site] for site in self.starts]
        particles = f"labels {reprlib.repr(self.labels)}" if self.homes else f"starts {reprlib.repr(starts)}"
        variant = "" if self.dynamics is None else f", {self.dynamics!r}"
        return (
            f"<Model: {self.n_vertices} vertices, {particles}, "
            f"lam={self.lam}, delta={self.delta}, {self.rules}{variant}>"
        )


def with_lam(model: Model, lam: object) -> Model:
    """Return the model with anything for λ, such as a polynomial: quickly, and without a check."""
    changed = object.__new__(Model)
    vars(changed).update(vars(model), lam=lam)
    return changed


def _columns(teams: tuple[int, ...], rules: Rules) -> tuple[int, ...]:
    match rules.teams:
        case "rivals":
            return tuple(range(len(teams)))
        case "shared":
            return teams
        case unknown:
            assert_never(unknown)


def _checked_lam(lam: Any) -> Any:
    if getattr(lam, "is_Symbol", False):
        return lam
    exact = as_fraction(lam, "lam (λ)")
    if not 0 <= exact <= 1:
        raise InputValueError(f"lam (λ) must lie in [0, 1], not {lam}")
    return exact


def _checked_range(energy_range: Any) -> tuple[Fraction, Fraction]:
    if np.shape(energy_range) != (2,):
        raise InputValueError(f"energy_range must be a pair (ωmin, ωmax), not {energy_range!r}")
    low, high = (as_fraction(end, "energy_range") for end in energy_range)
    if low >= high:
        raise InputValueError(f"energy_range needs ωmin < ωmax, not ({low}, {high})")
    return low, high


def _checked_classes(labels: Any) -> list[Hashable]:
    if not isinstance(labels, Mapping):
        raise InputTypeError(
            f"labels must map vertices to classes, such as {{0: 'red'}}, not {reprlib.repr(labels)}"
        )
    for vertex, label in labels.items():
        if not isinstance(label, Hashable):
            raise InputTypeError(f"the class of vertex {vertex!r} must be hashable, not {label!r}")
        if label is None or (isinstance(label, float | np.floating) and np.isnan(label)):
            raise InputValueError(
                f"{label} is not a class; leave vertex {vertex!r} out of the labels instead"
            )
    return list(labels.values())
