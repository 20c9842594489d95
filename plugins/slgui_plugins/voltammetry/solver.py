"""The built-in simulator: packs variants into vector lanes, and packs into threads."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise

import numpy as np
from pydantic import Field

from slgui.api import Floats, Ints, Mechanism, Progress, Settings, Simulator, SolverError
from slgui_plugins.voltammetry.problem import (
    Problem,
    Steps,
    double_layer,
    pose,
    space_grid,
    spacing,
    time_grid,
)

_CHUNK = 64
_REFINEMENTS = (1, 4)
_FOURTH = np.array([1.0, -4, 6, -4, 1])
_ROUGH = 2e-3
"""A fourth difference of the current, as a share of its largest value, that shows a reaction front
or a spike which the steps do not resolve. A smooth wave has about a hundredth of this."""


class DiffusionSettings(Settings):
    step: float = Field(2.0, ge=0.05, le=20, title="Potential step (mV)")
    """The solver's own step. The points that are asked for are interpolated from these."""
    fineness: float = Field(1.0, ge=0.5, le=8, title="Fineness of the grid")
    """2 puts about twice as many nodes into the diffusion layer."""
    threads: int = Field(0, ge=0, le=256, title="Threads")
    """For many curves at once; 0 uses every core."""


class PlanarDiffusion(Simulator):
    name = "planar"
    title = "Planar diffusion"
    help = "Any electron transfers and first- or second-order steps, at a flat electrode."
    settings: DiffusionSettings

    def currents(
        self, mechanism: Mechanism, swept: Floats, changes: Mapping[str, Floats], progress: Progress
    ) -> Floats:
        problem, sweep = pose(mechanism, changes), mechanism.sweep
        # Waves narrow as more electrons pass, and short sweeps need enough steps of their own.
        electrons = int(problem.couples[:, 2].max())
        step = self.settings.step * min(1e-3 / electrons, sweep.span / 100)
        lag = problem.resistance * problem.charging
        out = np.empty((len(lag), len(swept)))
        # Without a second-order step or a resistance, no feature is sharper than a wave.
        sharp = (problem.resistance > 0) | (problem.reactants[:, 1] >= 0).any()
        allowed = _ROUGH * (self.settings.step / 2) ** 2

        def solve(which: Ints, steps: Steps, grids: Floats) -> Ints:
            """Fills in these variants, and gives those whose current is too rough to trust."""
            progress.check()
            drive = steps.applied[:, None]
            if lag[which].any():
                drive = drive - lag[which] * double_layer(sweep, steps.swept, lag[which])
            fluxes = _march(problem, which, steps.weights, drive, grids[:, which])
            rough = []
            for variant, flux in zip(which, fluxes, strict=True):
                out[variant] = np.interp(swept, steps.swept, flux * problem.amperes[variant])
                if sharp[variant]:
                    ripple = (np.abs(np.convolve(flux, _FOURTH, "valid")) * steps.settled).max()
                    rough += [variant] * bool(ripple > allowed * np.abs(flux).max())
            if problem.charging[which].any():
                out[which] += (problem.charging[which] * double_layer(sweep, swept, lag[which])).T
            return np.array(rough, np.intp)

        waiting = np.arange(len(lag))
        for finer in _REFINEMENTS:
            steps = time_grid(sweep, step / finer)
            grids = spacing(problem, step, steps.swept[-1], self.settings.fineness * finer**0.7)
            # Variants with like grids share a vector, which runs as long as its slowest lane.
            waiting = waiting[np.lexsort((problem.kinetics[0, 0, waiting], grids[2, waiting]))]
            waiting = self._in_threads(partial(solve, steps=steps, grids=grids), waiting, progress)
            if not len(waiting):
                break
        return out

    def _in_threads(self, solve: Callable[[Ints], Ints], which: Ints, progress: Progress) -> Ints:
        if len(which) <= _CHUNK:
            return solve(which)
        from joblib import cpu_count

        answers: list[Ints] = []
        with ThreadPoolExecutor(self.settings.threads or cpu_count()) as pool:
            for answer in pool.map(solve, np.split(which, range(_CHUNK, len(which), _CHUNK))):
                progress.report(len(answers) * _CHUNK, len(which), "Simulating")
                answers.append(answer)
        return np.concatenate(answers)


def _march(problem: Problem, which: Ints, weights: Floats, drive: Floats, grids: Floats) -> Floats:
    """(variants, steps) the electron flux of some variants."""
    from slgui_plugins.voltammetry.compiled import WIDTH, march

    bulk, slowness = problem.bulk[:, which], 1 / problem.diffusion[:, which]
    resistance = problem.resistance[which]
    least = np.where(bulk > 0, bulk / np.sqrt(slowness), 1.0).min(axis=0)
    cell = [resistance * problem.amperes[which], resistance * problem.charging[which], least / 10]
    yields = problem.yields[:, :, None] * slowness
    rates, kinetics = problem.rates[:, which], problem.kinetics[..., which]
    volume, conductance = space_grid(*grids)
    inputs = (bulk, slowness, np.array(cell), volume, conductance, rates, yields, kinetics, drive)
    rows, n, transfers = len(volume), len(bulk), len(problem.couples)
    sizes = [*[rows * n] * 5, rows * n * n, n * n, n, transfers, 2 * transfers**2, 4 * transfers]
    edges = WIDTH * np.cumsum([0, *(array.size // array.shape[-1] for array in inputs), *sizes])
    memory = np.zeros(edges[-1] + 8)
    edges += -memory.ctypes.data % 64 // 8  # No vector is to straddle two cache lines.
    arrays = [memory[begin:end] for begin, end in pairwise(edges[: len(inputs) + 1])]
    addresses = memory.ctypes.data + 8 * edges
    fluxes = np.empty((len(which), len(drive)))
    for begin in range(0, len(which), WIDTH):
        # Spare lanes repeat the last variant.
        lanes = np.arange(begin, begin + WIDTH)
        for array, source in zip(arrays, inputs, strict=True):
            source.take(lanes, -1, array.reshape(*source.shape[:-1], WIDTH), "clip")
        nodes = int(grids[2, begin : begin + WIDTH].max()) + 1
        counts = np.array([nodes, n, len(weights), len(rates), transfers], np.intp)
        march(counts, weights, problem.reactants, problem.couples, addresses)
        fluxes[begin : begin + WIDTH] = arrays[-1].reshape(-1, WIDTH).T[: len(which) - begin]
    if not np.isfinite(fluxes).all():
        raise SolverError(
            "The simulation found no solution. Check for a step that multiplies a species without "
            "limit, and for rate constants or a resistance far beyond what is physical."
        )
    return fluxes
