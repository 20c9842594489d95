"""The time loop of the solver, for WIDTH curves at once.

Finite volumes in space, BDF2 in time, Newton's method for second-order steps, and one
block-tridiagonal solve for each iteration. Time is counted in volts swept and concentrations are
in M; solver.py scales the rest to match. Nodes are j, species s and t, reactions r and q.
"""

from typing import Any

from numba import njit

from slgui_plugins.voltammetry.lanes import WIDTH, any_above, if_above, spread, view

Lanes = Any
"""A vector of lanes.py, or an array of them: types that exist only in compiled code."""

TOLERANCE = 2e-4
"""The reaction that linearising may miss, as a share of the largest flux so far."""
MOST_ITERATIONS = 300

_part = njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, error_model="numpy")


@_part
def _larger(a: Lanes, b: Lanes) -> Lanes:
    return if_above(a, b, a, b)


@_part
def _smaller(a: Lanes, b: Lanes) -> Lanes:
    return if_above(a, b, b, a)


@_part
def _size(a: Lanes) -> Lanes:
    return _larger(a, 0.0 - a)


@_part
def _exp(x: Lanes) -> Lanes:
    """exp(x/256) by its series, squared eight times; the C library's takes one lane at a time."""
    x = x * (1 / 256)
    y = spread(1.0)
    for order in range(10, 0, -1):
        y = 1.0 + y * (x * (1 / order))
    for _ in range(8):
        y = y * y
    return y


@_part
def _invert(m: Lanes, n: int) -> Lanes:
    """Gauss-Jordan in place; gives the least pivot. The diagonal holds each species' losses, so
    a pivot is positive unless a species multiplies faster than a step can follow.
    """
    least = spread(1.0)
    for p in range(n):
        least = _smaller(least, m[p, p])
        scale = 1.0 / m[p, p]
        m[p, p] = 1.0
        for t in range(n):
            m[p, t] *= scale
        for s in range(n):
            if s != p:
                factor = m[s, p]
                m[s, p] = 0.0
                for t in range(n):
                    m[s, t] -= factor * m[p, t]
    return least


@_part
def _eliminate(n: int, grid: Any, chemistry: Any, weights: Any, refactor: bool, work: Any) -> Lanes:
    """From the bulk inwards, so that c[j] = partial[j] + inverse[j] · (what flows in from j-1).

    Gives the least pivot.
    """
    nodes, volume, conductance, slowness = grid
    reactants, rates, yields = chemistry
    now, last, earlier = weights
    c1, c2, guess, partial, inverse, block, source = work
    least = spread(1.0)
    for j in range(nodes - 1, -1, -1):
        v, g = volume[j + 1], conductance[j + 1]
        for s in range(n):
            past = last * c1[j, s] - earlier * c2[j, s]
            source[s] = v * slowness[s] * past + g * partial[j + 1, s]
        if refactor:
            for s in range(n):
                for t in range(n):
                    block[s, t] = 0.0 - g * g * inverse[j + 1, s, t]
                block[s, s] += v * slowness[s] * now + g + conductance[j]
            for r in range(len(reactants)):
                a, b = reactants[r, 0], reactants[r, 1]
                k = v * rates[r]
                if b < 0:
                    for s in range(n):
                        block[s, a] -= yields[r, s] * k
                else:
                    by_a, by_b = k * guess[j, b], k * guess[j, a]
                    offset = by_a * guess[j, a]
                    for s in range(n):
                        block[s, a] -= yields[r, s] * by_a
                        block[s, b] -= yields[r, s] * by_b
                        source[s] -= yields[r, s] * offset
            least = _smaller(least, _invert(block, n))
            for s in range(n):
                for t in range(n):
                    inverse[j, s, t] = block[s, t]
        for s in range(n):
            total = spread(0.0)
            for t in range(n):
                total += inverse[j, s, t] * source[t]
            partial[j, s] = total
    return least


@_part
def _substitute(n: int, nodes: int, conductance: Lanes, c: Lanes, work: Any) -> None:
    """From the electrode outwards. `source` holds what the electrode makes."""
    partial, inverse, source = work[3], work[4], work[6]
    for j in range(nodes):
        for s in range(n):
            total = partial[j, s]
            for t in range(n):
                total += inverse[j, s, t] * source[t]
            c[j, s] = total
        for s in range(n):
            source[s] = conductance[j + 1] * c[j, s]


@_part
def _missed(nodes: int, volume: Lanes, chemistry: Any, c: Lanes, guess: Lanes) -> Lanes:
    """How much reaction the linearised rates miss. Two undershoots below zero do not react."""
    reactants, rates, _ = chemistry
    missed = spread(0.0)
    for r in range(len(reactants)):
        a, b = reactants[r, 0], reactants[r, 1]
        for j in range(nodes if b >= 0 else 0):
            da, db = _larger(c[j, a], 0.0) - guess[j, a], _larger(c[j, b], 0.0) - guess[j, b]
            gap = da * (db + _smaller(c[j, b], 0.0)) + db * _smaller(c[j, a], 0.0)
            missed += rates[r] * volume[j + 1] * _size(gap)
    return missed


@_part
def _transfer(phi: Lanes, electrode: Any, slowness: Lanes, work: Any) -> tuple[Lanes, Lanes]:
    """The anodic electron flux at the potential `phi`, and its slope; each reduction's in `flux`.

    The fluxes are the unknowns, and each Butler-Volmer law is divided by its own size, so that a
    Nernstian couple is as well conditioned as a slow one.
    """
    couples, kinetics, system, terms, flux = electrode
    partial, inverse = work[3], work[4]
    count = len(couples)
    for r in range(count):
        o, d = couples[r, 0], couples[r, 1]
        nf, alpha = kinetics[r, 3], kinetics[r, 2]
        eta = nf * (phi - kinetics[r, 0])
        forward = kinetics[r, 1] * _exp(_smaller(_larger(0.0 - alpha * eta, -80.0), 80.0))
        back = kinetics[r, 1] * _exp(_smaller(_larger(eta - alpha * eta, -80.0), 80.0))
        scale = 1.0 / (1.0 + forward + back)
        forward, back = forward * scale, back * scale
        terms[r, 0] = forward * partial[0, o] - back * partial[0, d]
        terms[r, 1] = 0.0
        for q in range(count):
            used, made = couples[q, 0], couples[q, 1]
            on_o = inverse[0, o, made] * slowness[made] - inverse[0, o, used] * slowness[used]
            on_d = inverse[0, d, made] * slowness[made] - inverse[0, d, used] * slowness[used]
            system[r, q] = back * on_d - forward * on_o
            system[count + r, q] = on_d
        system[r, r] += scale
        terms[r, 2], terms[r, 3] = scale, back
    _invert(system, count)
    for r in range(count):
        flux[r] = 0.0
        for q in range(count):
            flux[r] += system[r, q] * terms[q, 0]
    for r in range(count):
        reduced = partial[0, couples[r, 1]]
        for q in range(count):
            reduced += system[count + r, q] * flux[q]
        lost = kinetics[r, 2] * terms[r, 2] * flux[r] + terms[r, 3] * reduced
        terms[r, 1] = kinetics[r, 3] * lost
    total, slope = spread(0.0), spread(0.0)
    for r in range(count):
        total -= couples[r, 2] * flux[r]
        for q in range(count):
            slope += couples[r, 2] * system[r, q] * terms[q, 1]
    return total, slope


@_part
def _settle(
    phi: Lanes, aim: Lanes, drop: Lanes, electrode: Any, slowness: Lanes, work: Any
) -> tuple[Lanes, Lanes]:
    """Solve phi + drop · flux(phi) = aim, by Newton's method kept inside a bracket."""
    phi = if_above(drop, 0.0, phi, aim)
    low, high, before = spread(-1e3), spread(1e3), spread(1e300)
    for _ in range(MOST_ITERATIONS):
        total, slope = _transfer(phi, electrode, slowness, work)
        excess = phi + drop * total - aim
        move = excess / (1.0 + drop * _larger(slope, 0.0))
        # The drop of a very resistive cell magnifies the rounding of `excess`, but not of `move`.
        left = _smaller(_size(move), high - low)
        if not any_above(left, 1e-9):
            return phi, total
        low, high = if_above(excess, 0.0, low, phi), if_above(excess, 0.0, phi, high)
        trial = phi - _smaller(_larger(move, -0.1), 0.1)
        middle = if_above(high - low, 100.0, trial, 0.5 * (low + high))
        trial = if_above((trial - low) * (high - trial), 0.0, trial, middle)
        phi = if_above(left, 1e-9, if_above(left, 0.7 * before, middle, trial), phi)
        before = left
    return phi, if_above(left, 1e-9, float("nan"), total)


@njit(cache=True, nogil=True, error_model="numpy")
def march(
    nodes: int,
    weights: Any,
    reactants: Any,
    couples: Any,
    arrays: Any,
    scratch: Any,
) -> None:
    """Overwrite each step's driving potential with the flux that it draws; NaN on failure.

    `arrays` and `scratch` are laid out by solver.py.
    """
    n, count = len(arrays[0]) // WIDTH, len(couples)
    bulk, slowness, cell = view(arrays[0], (n,)), view(arrays[1], (n,)), view(arrays[2], (3,))
    volume, conductance = view(arrays[3], (nodes + 1,)), view(arrays[4], (nodes + 1,))
    chemistry = reactants, view(arrays[5], (0,)), view(arrays[6], (0, n))
    drive = view(arrays[8], (0,))
    c, c1, c2 = view(scratch[0], (0, n)), view(scratch[1], (0, n)), view(scratch[2], (0, n))
    guess, partial = view(scratch[3], (0, n)), view(scratch[4], (0, n))
    inverse, block = view(scratch[5], (0, n, n)), view(scratch[6], (n, n))
    source, flux = view(scratch[7], (n,)), view(scratch[8], (count,))
    system, terms = view(scratch[9], (0, count)), view(scratch[10], (0, 4))
    electrode = couples, view(arrays[7], (0, 4)), system, terms, flux
    grid = nodes, volume, conductance, slowness
    nonlinear = False
    for r in range(len(reactants)):
        nonlinear |= reactants[r, 1] >= 0
    for j in range(nodes):
        for s in range(n):
            c1[j, s] = c2[j, s] = bulk[s]
    ohms, lag, largest = cell[0], cell[1], cell[2]
    phi, seen1, seen2, total = drive[0], spread(0.0), spread(0.0), spread(0.0)
    for step in range(len(weights)):
        now, last, earlier = weights[step, 0], weights[step, 1], weights[step, 2]
        refactor = nonlinear or step == 0 or now != weights[step - 1, 0]
        for j in range(nodes if nonlinear else 0):
            for s in range(n):
                guess[j, s] = _larger(c1[j, s] + weights[step, 3] * (c1[j, s] - c2[j, s]), 0.0)
        # The double layer smooths the flux: lag · d(seen)/dt + seen = flux.
        gain = 1.0 / (1.0 + lag * now)
        stored = gain * lag * (last * seen1 - earlier * seen2)
        work = c1, c2, guess, partial, inverse, block, source
        start, pivot = phi, spread(1.0)
        for iteration in range(MOST_ITERATIONS):
            # With the commonest sizes as constants, the compiler unrolls the loops over species.
            if n == 2:
                pivot = _eliminate(2, grid, chemistry, (now, last, earlier), refactor, work)
            elif n == 3:
                pivot = _eliminate(3, grid, chemistry, (now, last, earlier), refactor, work)
            else:
                pivot = _eliminate(n, grid, chemistry, (now, last, earlier), refactor, work)
            aim = drive[step] - ohms * stored
            phi, total = _settle(start, aim, ohms * gain, electrode, slowness, work)
            for s in range(n):
                source[s] = 0.0
            for r in range(count):
                source[couples[r, 0]] -= flux[r] * slowness[couples[r, 0]]
                source[couples[r, 1]] += flux[r] * slowness[couples[r, 1]]
            _substitute(n, nodes, conductance, c, work)
            missed = _missed(nodes, volume, chemistry, c, guess)
            allowed = TOLERANCE * _larger(largest, _size(total))
            if not any_above(missed, allowed):
                break
            if iteration == MOST_ITERATIONS - 1:
                total = if_above(missed, allowed, float("nan"), total)
            # A lane that has converged keeps its guess, and so its answer.
            for j in range(nodes):
                for s in range(n):
                    guess[j, s] = if_above(missed, allowed, _larger(c[j, s], 0.0), guess[j, s])
        total = if_above(pivot, 0.0, total, float("nan"))
        largest = _larger(largest, _size(total))
        seen1, seen2 = gain * total + stored, seen1
        drive[step] = seen1
        c, c1, c2 = c2, c, c1
