"""The built-in simulator: packs variants into vector lanes, and packs into threads."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from pydantic import Field

from slgui.api import Floats, Ints, Mechanism, Progress, Settings, Simulator, SolverError
from slgui_plugins.voltammetry.problem import (
    Problem,
    double_layer,
    pose,
    space_grid,
    spacing,
    time_grid,
)

_CHUNK = 64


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
        from joblib import cpu_count

        problem, sweep = pose(mechanism, changes), mechanism.sweep
        # Waves narrow as more electrons pass, and short sweeps need enough steps of their own.
        electrons = problem.couples[:, 2].max()
        step = self.settings.step * min(1e-3 / electrons, abs(sweep.vertex - sweep.start) / 100)
        times, weights = time_grid(sweep, step)
        applied = np.interp(times, *sweep.corners())
        first, growth, count = spacing(problem, step, times[-1], self.settings.fineness)
        lag = problem.resistance * problem.charging
        out = np.empty((len(lag), len(swept)))

        def solve(which: Ints) -> None:
            progress.check()
            drive = np.repeat(applied[:, None], len(which), axis=1)
            if lag[which].any():
                drive -= lag[which] * double_layer(sweep, times, lag[which])
            grid = space_grid(first[which], growth[which], count[which])
            fluxes = _march(problem, which, weights, drive, grid, count[which])
            for variant, flux in zip(which, fluxes, strict=True):
                out[variant] = np.interp(swept, times, flux * problem.amperes[variant])
            if problem.charging[which].any():
                out[which] += (problem.charging[which] * double_layer(sweep, swept, lag[which])).T

        # Variants with like grids share a vector, which runs as long as its slowest lane.
        order = np.lexsort((problem.kinetics[0, 0], count))
        chunks = np.split(order, range(_CHUNK, len(order), _CHUNK))
        if len(chunks) == 1:
            solve(order)
            return out
        with ThreadPoolExecutor(self.settings.threads or cpu_count()) as pool:
            for done, _ in enumerate(pool.map(solve, chunks)):
                progress.report(done * _CHUNK, len(order), "Simulating")
        return out


def _march(
    problem: Problem,
    which: Ints,
    weights: Floats,
    drive: Floats,
    grid: tuple[Floats, Floats],
    count: Floats,
) -> Floats:
    """(variants, steps) the electron flux of some variants."""
    from slgui_plugins.voltammetry.kernel import march
    from slgui_plugins.voltammetry.lanes import WIDTH, aligned

    bulk, slowness = problem.bulk[:, which], 1 / problem.diffusion[:, which]
    resistance = problem.resistance[which]
    least = np.where(bulk > 0, bulk / np.sqrt(slowness), 1.0).min(axis=0)
    cell = [resistance * problem.amperes[which], resistance * problem.charging[which], least / 10]
    yields = problem.yields[:, :, None] * slowness
    rates, kinetics = problem.rates[:, which], problem.kinetics[..., which]
    inputs = (bulk, slowness, np.array(cell), *grid, rates, yields, kinetics, drive)
    arrays = [aligned(*array.shape[:-1]) for array in inputs]
    rows, n, transfers = len(grid[0]), len(bulk), len(problem.couples)
    sizes = [*[rows * n] * 5, rows * n * n, n * n, n, transfers, 2 * transfers**2, 4 * transfers]
    scratch = tuple(aligned(size).ravel() for size in sizes)
    flat = tuple(array.ravel() for array in arrays)
    fluxes = np.empty((len(which), len(drive)))
    for begin in range(0, len(which), WIDTH):
        lanes = np.minimum(np.arange(begin, begin + WIDTH), len(which) - 1)
        for array, source in zip(arrays, inputs, strict=True):
            source.take(lanes, axis=-1, out=array, mode="clip")
        nodes = int(count[lanes].max()) + 1
        march(nodes, weights, problem.reactants, problem.couples, flat, scratch)
        fluxes[lanes] = arrays[-1].T
    if not np.isfinite(fluxes).all():
        raise SolverError(
            "The simulation found no solution. Check for a step that multiplies a species without "
            "limit, and for rate constants or a resistance far beyond what is physical."
        )
    return fluxes
