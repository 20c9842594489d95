"""The time loop of the solver, for WIDTH curves at once.

Finite volumes in space, BDF2 in time, Newton's method for second-order steps, and one
block-tridiagonal solve for each iteration. Time is counted in volts swept and concentrations are
in M; solver.py scales the rest to match. Nodes are j, species s and t, reactions r and q.

compiled.py runs this module as a program, which prints the machine code.
"""

import sys
from typing import Any

from numba import cfunc, njit, types

from slgui_plugins.voltammetry.compiled import object_code
from slgui_plugins.voltammetry.lanes import any_above, if_above, small, spread, view

Lanes = Any
"""A vector of lanes.py, or an array of them: types that exist only in compiled code."""

TOLERANCE = 2e-4
"""The reaction that linearising may miss, as a share of the largest flux so far."""
MOST_ITERATIONS = 300

_INTS = types.CPointer(types.intp)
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
def _eliminate(
    n: int, block: Lanes, source: Lanes, grid: Any, chemistry: Any, step: Any, work: Any
) -> Lanes:
    """From the bulk inwards, so that c[j] = partial[j] + inverse[j] · (what flows in from j-1).

    Gives the least pivot.
    """
    nodes, volume, conductance, slowness = grid
    reactions, reactants, rates, yields = chemistry
    now, last, earlier, refactor = step
    partial, inverse, c1, c2, guess = work
    least = spread(1.0)
    for j in range(nodes - 1, -1, -1):
        v, g = volume[j + 1], conductance[j + 1]
        for s in range(n):
            past = last * c1[j, s] - earlier * c2[j, s]
            source[s] = v * slowness[s] * past + g * partial[j + 1, s]
        if refactor:
            for s in range(n):
                for t in range(n):
                    block[s, t] = 0.0
                block[s, s] = v * slowness[s] * now + g + conductance[j]
            for r in range(reactions):
                a, b = reactants[2 * r], reactants[2 * r + 1]
                by_a, by_b = v * rates[r], spread(0.0)
                if b >= 0:
                    by_a, by_b = by_a * guess[j, b], by_a * guess[j, a]
                    for s in range(n):
                        source[s] -= yields[r, s] * (by_a * guess[j, a])
                # Indexing by `a` and `b` would keep the block out of registers.
                for t in range(n):
                    by_t = (by_a if t == a else spread(0.0)) + (by_b if t == b else spread(0.0))
                    for s in range(n if n <= 3 or (t - a) * (t - b) == 0 else 0):
                        block[s, t] -= yields[r, s] * by_t
            for s in range(n):
                for t in range(n):
                    block[s, t] -= g * g * inverse[j + 1, s, t]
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
def _substitute(n: int, inflow: Lanes, made: Lanes, grid: Any, c: Lanes, work: Any) -> None:
    """From the electrode outwards, starting with what the electrode has `made`."""
    nodes, conductance, partial, inverse = grid[0], grid[2], work[0], work[1]
    for s in range(n):
        inflow[s] = made[s]
    for j in range(nodes):
        for s in range(n):
            total = partial[j, s]
            for t in range(n):
                total += inverse[j, s, t] * inflow[t]
            c[j, s] = total
        for s in range(n):
            inflow[s] = conductance[j + 1] * c[j, s]


@_part
def _missed(nodes: int, volume: Lanes, chemistry: Any, c: Lanes, guess: Lanes) -> Lanes:
    """How much reaction the linearised rates miss. Two undershoots below zero do not react."""
    reactions, reactants, rates, _ = chemistry
    missed = spread(0.0)
    for r in range(reactions):
        a, b = reactants[2 * r], reactants[2 * r + 1]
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
    count, couples, kinetics, system, terms, flux = electrode
    partial, inverse = work[0], work[1]
    for r in range(count):
        o, d = couples[3 * r], couples[3 * r + 1]
        nf, alpha = kinetics[r, 3], kinetics[r, 2]
        eta = nf * (phi - kinetics[r, 0])
        forward = kinetics[r, 1] * _exp(_smaller(_larger(0.0 - alpha * eta, -80.0), 80.0))
        back = kinetics[r, 1] * _exp(_smaller(_larger(eta - alpha * eta, -80.0), 80.0))
        scale = 1.0 / (1.0 + forward + back)
        forward, back = forward * scale, back * scale
        terms[r, 0] = forward * partial[0, o] - back * partial[0, d]
        terms[r, 1] = 0.0
        for q in range(count):
            used, made = couples[3 * q], couples[3 * q + 1]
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
        reduced = partial[0, couples[3 * r + 1]]
        for q in range(count):
            reduced += system[count + r, q] * flux[q]
        lost = kinetics[r, 2] * terms[r, 2] * flux[r] + terms[r, 3] * reduced
        terms[r, 1] = kinetics[r, 3] * lost
    total, slope = spread(0.0), spread(0.0)
    for r in range(count):
        total -= couples[3 * r + 2] * flux[r]
        for q in range(count):
            slope += couples[3 * r + 2] * system[r, q] * terms[q, 1]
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


@cfunc(types.void(_INTS, types.CPointer(types.float64), _INTS, _INTS, _INTS), error_model="numpy")
def march(sizes: Any, weights: Any, reactants: Any, couples: Any, at: Any) -> None:
    """Overwrite each step's driving potential with the flux that it draws; NaN on failure.

    The tables of problem.py come as bare pointers, row after row, since numba's arrays would need
    its runtime. `at` holds the addresses of the arrays of lanes that solver.py lays out.
    """
    nodes, n, steps, reactions, count = sizes[0], sizes[1], sizes[2], sizes[3], sizes[4]
    bulk, slowness, cell = view(at[0], (n,)), view(at[1], (n,)), view(at[2], (3,))
    volume, conductance = view(at[3], (nodes + 1,)), view(at[4], (nodes + 1,))
    chemistry = reactions, reactants, view(at[5], (0,)), view(at[6], (0, n))
    kinetics, drive = view(at[7], (0, 4)), view(at[8], (0,))
    c, c1, c2 = view(at[9], (0, n)), view(at[10], (0, n)), view(at[11], (0, n))
    guess, partial = view(at[12], (0, n)), view(at[13], (0, n))
    inverse, block = view(at[14], (0, n, n)), view(at[15], (n, n))
    source, flux = view(at[16], (n,)), view(at[17], (count,))
    electrode = count, couples, kinetics, view(at[18], (0, count)), view(at[19], (0, 4)), flux
    grid = nodes, volume, conductance, slowness
    nonlinear = False
    for r in range(reactions):
        nonlinear |= reactants[2 * r + 1] >= 0
    for j in range(nodes):
        for s in range(n):
            c1[j, s] = c2[j, s] = bulk[s]
    ohms, lag, largest = cell[0], cell[1], cell[2]
    phi, seen1, seen2, total = drive[0], spread(0.0), spread(0.0), spread(0.0)
    for step in range(steps):
        now, last, earlier = weights[4 * step], weights[4 * step + 1], weights[4 * step + 2]
        refactor = nonlinear or step == 0 or now != weights[4 * (step - 1)]
        ratio = weights[4 * step + 3]
        for k in range(nodes * n if nonlinear else 0):  # All the rows, as if they were one.
            guess[0, k] = _larger(c1[0, k] + ratio * (c1[0, k] - c2[0, k]), 0.0)
        # The double layer smooths the flux: lag · d(seen)/dt + seen = flux.
        gain = 1.0 / (1.0 + lag * now)
        stored = gain * lag * (last * seen1 - earlier * seen2)
        work, stage = (partial, inverse, c1, c2, guess), (now, last, earlier, refactor)
        start, pivot = phi, spread(1.0)
        for iteration in range(MOST_ITERATIONS):
            # With the commonest sizes as constants, the compiler unrolls the loops over species.
            if n == 2:
                pivot = _eliminate(2, small((2, 2)), small((2,)), grid, chemistry, stage, work)
            elif n == 3:
                pivot = _eliminate(3, small((3, 3)), small((3,)), grid, chemistry, stage, work)
            else:
                pivot = _eliminate(n, block, source, grid, chemistry, stage, work)
            aim = drive[step] - ohms * stored
            phi, total = _settle(start, aim, ohms * gain, electrode, slowness, work)
            for s in range(n):
                source[s] = 0.0
            for r in range(count):
                source[couples[3 * r]] -= flux[r] * slowness[couples[3 * r]]
                source[couples[3 * r + 1]] += flux[r] * slowness[couples[3 * r + 1]]
            if n == 3:
                _substitute(3, small((3,)), source, grid, c, work)
            else:
                _substitute(n, source, source, grid, c, work)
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


if __name__ == "__main__":
    sys.stdout.buffer.write(object_code(march.inspect_llvm(), march.native_name))
