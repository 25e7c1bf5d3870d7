"""What a variant's local methods change in a step. Each part follows its built-in one, or takes its place.

If `owns` is replaced, a vertex's OWNER is only its leader: the lowest column with the LARGEST count. Any
column may own it, so a territory holds mere candidates for a jump: the column's homes, and the vertices that
it has visited. One more territory, the *commons*, holds the vertices that a count of 1 owns.
"""

import math
from typing import Any

from numpy import int64, uint32, uint64

from pcl_sim.engine.kernel import counts
from pcl_sim.engine.kernel import layout as at
from pcl_sim.engine.kernel.counts import count_of
from pcl_sim.engine.kernel.intrinsics import call, multiply, opaque, random_bits, uniform
from pcl_sim.engine.kernel.layout import LABELLED, NOBODY, GraphArrays, KernelParameters, Methods, RunState
from pcl_theory.runtime.compiling import called, inlined

_PYTHON_EFFORT = 500  # a call of Python takes as long as so many moves


@called
def _ask_python(address: Any, question: Any, counters: Any, method: Any, first: Any, second: Any) -> float:
    """After an error, ask for a pause, and go on until then with an answer that is safe for any method."""
    if question[0] != at.FAILED:
        question[0], question[1], question[2] = method, first, second
        answer = call(address, ())
        counters[at.EFFORT] += _PYTHON_EFFORT
        if question[0] != at.FAILED:
            return answer
        counters[at.EFFORT] += 2**40
    return 0.0 if method == at.RECHARGE else 1.0


@inlined
def _ask(methods: Methods, counters: Any, method: Any, mine: Any, other: Any) -> float:
    """A method's value, from its compiled code if there is any and it is sure of it."""
    address = methods.compiled[method]
    value = call(address, (float(mine), float(other))) if address else math.nan
    if math.isnan(value):
        return _ask_python(methods.python, methods.question, counters, method, mine, other)
    return value


@inlined
def _owns(methods: Methods, state: RunState, vertex: Any, column: Any, sparse: Any) -> bool:
    """Eqs. 5 and 6."""
    data = state.vertex_data
    leads, largest = data[vertex, at.OWNER] == column, int64(data[vertex, at.LARGEST])
    if data[vertex, at.TERRITORY_INDEX] == LABELLED or not methods.replaces_owns:
        return leads
    second = methods.ranks[vertex, at.SECOND] if largest > 1 else methods.unvisited_rival
    mine = count_of(data, state.pool, vertex, column, sparse)
    mine += methods.first_wins & leads & (second == largest)
    return _ask(methods, state.counters, int64(at.OWNS), mine, second if leads else largest) > 0


@inlined
def restart(parameters: KernelParameters, methods: Methods, state: RunState) -> None:
    """The candidates at t = 0."""
    if methods.has_candidates:
        counts.reset_territories(parameters, state, parameters.n_columns if methods.all_common else NOBODY)


@inlined
def count_arrivals(
    parameters: KernelParameters, methods: Methods, state: RunState, first: int, sparse: Any, full: Any
) -> Any:
    """Eq. 11, as `counts.count_arrivals`, which is given one arrival at a time if `owns` is replaced."""
    data, commons, size = state.vertex_data, parameters.n_columns, len(state.sites)
    stride = 1 if methods.replaces_owns else size
    while first < size:
        vertex, column = state.sites[first], parameters.columns[first]
        largest, leader = int64(data[vertex, at.LARGEST]), data[vertex, at.OWNER]
        counted = counts.count_arrivals(parameters, state, first, min(first + stride, size), sparse, full)
        if counted == first or not methods.replaces_owns:
            return counted
        first = counted
        if data[vertex, at.TERRITORY_INDEX] == LABELLED:
            continue
        count, ranks = count_of(data, state.pool, vertex, column, sparse), methods.ranks
        if largest == 1:
            ranks[vertex, at.SECOND], ranks[vertex, at.COMMON] = methods.unvisited_rival, methods.all_common
        ranks[vertex, at.SECOND] = max(ranks[vertex, at.SECOND], min(count, largest) * (column != leader))
        if methods.has_candidates and count == 2:
            counts.add_to_territory(state, uint64(column), vertex)
        if methods.has_candidates and count > largest and commons > 1:
            common = _ask(methods, state.counters, int64(at.OWNS), int64(1), count) > 0
            if common != ranks[vertex, at.COMMON]:
                old, new = (NOBODY, commons) if common else (commons, NOBODY)
                counts.change_owner(state, vertex, old, new)
                ranks[vertex, at.COMMON] = common
    return first


@inlined
def update_energies(parameters: KernelParameters, methods: Methods, state: RunState, sparse: Any) -> None:
    """Eq. 6. With `recharge`, an energy is a state of an automaton that Python fills in as it is met."""
    for particle in range(uint64(len(state.sites))):
        owns = opaque(_owns(methods, state, state.sites[particle], parameters.columns[particle], sparse))
        code = state.energies[particle]
        if not len(methods.next_codes):
            state.energies[particle] = counts.next_energy(parameters, code, owns)
        elif code < len(methods.next_codes) and methods.next_codes[code, owns] != at.EMPTY:
            state.energies[particle] = methods.next_codes[code, owns]
        else:
            method, question = int64(at.RECHARGE), methods.question
            state.energies[particle] = _ask_python(
                methods.python, question, state.counters, method, code, owns
            )


@inlined
def _jump(methods: Methods, state: RunState, column: Any, stream: Any, sparse: Any) -> tuple[Any, Any]:
    """Eq. 5, by drawing candidates until one is owned. If none is, the particle goes to any vertex."""
    territories, commons = state.territories, len(state.territories) - 1
    own, anywhere = territories[column, at.SIZE], methods.first_wins and column == 0  # it leads unvisited
    size = len(state.vertex_data) if anywhere else own + territories[commons, at.SIZE]
    tries, owns_some = 0, False
    while owns_some or tries < 2 * size:
        # After as many failures as candidates, one pass over them all shows whether there is hope.
        in_order = tries >= size and not owns_some
        stream, bits = random_bits(stream)
        place = tries - size if in_order else int64(multiply(bits, size)[0])
        is_common = place >= own and not anywhere
        start = territories[commons, at.START] - own if is_common else territories[column, at.START]
        vertex = uint32(place if anywhere else state.pool[start + place])
        tries += 1
        state.counters[at.EFFORT] += 1
        if methods.question[0] == at.FAILED:
            break
        if is_common and count_of(state.vertex_data, state.pool, vertex, column, sparse) > 1:
            continue  # it is among the column's own candidates too
        if _owns(methods, state, vertex, column, sparse):
            if not in_order:
                return stream, vertex
            owns_some = True
    stream, bits = random_bits(stream)
    return stream, uint32(multiply(bits, len(state.vertex_data))[0])


@inlined
def _prefer(
    graph: GraphArrays, methods: Methods, state: RunState, mover: Any, column: Any, stream: Any, sparse: Any
) -> Any:
    """Eq. 4. If every neighbour is a rival's home, the random move that was made stands."""
    data, site, pulls = state.vertex_data, state.origins[mover], methods.pulls
    first, degree = uint64(data[site, at.FIRST]), uint64(data[site, at.DEGREE])
    total, weighted = 0.0, uint64(-int64(graph.weighted))
    for place in range(degree):
        head = graph.heads[first + place]
        mine, visits = count_of(data, state.pool, head, column, sparse), int64(data[head, at.TOTAL])
        pull = _ask(methods, state.counters, int64(at.ATTRACTION), mine, visits) if mine else 0.0
        total += pull * graph.weights[(first + place) & weighted]
        pulls[place, 0], pulls[place, 1] = pull, total
    state.counters[at.EFFORT] += degree >> uint64(2)
    if at.LEAST_SUM < total < at.LARGEST_SUM:
        stream, bits = random_bits(stream)
        point, chosen = uniform(bits) * total, first  # below the total, as the uniform is below 1
        for place in range(degree):
            chosen += uint64(opaque(pulls[place, 1] <= point))
        state.sites[mover] = graph.heads[chosen]
        return stream
    best = -math.inf
    for place in range(degree):  # the largest logarithm plus a Gumbel variate has the same law, at any scale
        stream, bits = random_bits(stream)
        weight = graph.weights[(first + place) & weighted]
        score = math.log(pulls[place, 0]) + math.log(weight) - math.log(-math.log(1 - uniform(bits)))
        if score > best:
            best, state.sites[mover] = score, graph.heads[first + place]
    return stream


@inlined
def redirect_moves(
    graph: GraphArrays,
    parameters: KernelParameters,
    methods: Methods,
    state: RunState,
    stream: Any,
    sparse: Any,
) -> Any:
    """Eq. 1, after `moves` has made a random move for each preferential one, and sent each jump home."""
    for particle in range(uint64(len(state.sites))):
        column = parameters.columns[particle]
        if state.energies[particle] == 0:
            if methods.has_candidates:
                stream, state.sites[particle] = _jump(methods, state, column, stream, sparse)
        elif len(methods.shares):
            stream, bits = random_bits(stream)
            if bits >> uint64(1) < methods.shares[particle]:
                stream = _prefer(graph, methods, state, particle, column, stream, sparse)
    return stream
