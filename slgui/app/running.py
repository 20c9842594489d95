"""The loop on a campaign's instrument: plan, measure, record."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import pandas as pd

from slgui.api import Bench, Instrument, Measurement
from slgui.api.component import blaming
from slgui.app.campaign import Campaign
from slgui.core.errors import Exhausted, InputError, PluginError
from slgui.core.experiment import LEARNT, PENDING, Experiment
from slgui.core.progress import Progress
from slgui.plugin_host.registry import registry
from slgui.storage.record import Record


def results_standing(record: Record) -> int:
    return sum(experiment.status in LEARNT for experiment in record.experiments)


def run(
    campaign: Campaign,
    budget: int,
    batch: int = 1,
    progress: Progress | None = None,
    on_result: Callable[[Experiment], None] | None = None,
) -> int:
    """Measure what is planned, then plan more, until `budget` results stand. Returns how many do.

    Each result is saved before the next is asked for. It stops early if the candidates run out.
    """
    if budget < 1 or batch < 1:
        raise InputError("The budget and the batch size must be at least 1.")
    progress = progress or Progress()
    record = campaign.record()
    instrument = registry().make(Instrument, record.design.instrument)
    if "automatic" not in instrument.supports:
        raise InputError(
            "This campaign's results are entered by hand. Use suggest and add, or choose an "
            "instrument."
        )
    bench = Bench(record.design, record.table("replay"), progress)
    while (done := results_standing(record := campaign.record())) < budget:
        progress.report(done, budget, "Running")
        waiting = [e for e in record.experiments if e.status in PENDING][: budget - done]
        try:
            waiting = waiting or campaign.plan(min(batch, budget - done), progress.quiet(), budget)
        except Exhausted:
            break
        for experiment in _measure(campaign, instrument, waiting, bench):
            if on_result:
                on_result(experiment)
            progress.check()
    return done


def truth(record: Record, candidates: pd.DataFrame) -> pd.DataFrame | None:
    """Every candidate's true results, if the campaign's instrument knows them."""
    instrument = registry().make(Instrument, record.design.instrument)
    with blaming(instrument):
        return instrument.truth(candidates, Bench(record.design, record.table("replay")))


def _measure(
    campaign: Campaign, instrument: Instrument, batch: Sequence[Experiment], bench: Bench
) -> Iterator[Experiment]:
    awaited = {experiment.id for experiment in batch}
    with blaming(instrument):
        for measurement in instrument.measure(batch, bench):
            if measurement.id not in awaited:
                raise PluginError(
                    f"The instrument '{instrument.name}' answered for '{measurement.id}' unasked."
                )
            awaited.remove(measurement.id)
            yield _record(campaign, instrument, measurement)
    if awaited:
        raise PluginError(f"The instrument '{instrument.name}' gave no answer for {min(awaited)}.")


def _record(campaign: Campaign, instrument: Instrument, measurement: Measurement) -> Experiment:
    with campaign.change(f"Measured {measurement.id} with {instrument.title}") as change:
        experiment = change.record.experiment(measurement.id).with_results(measurement.results)
        experiment = replace(
            experiment,
            conditions={**experiment.conditions, **measurement.conditions},
            note="; ".join(filter(None, (experiment.note, measurement.note))),
            simulated="simulated" in instrument.supports,
        )
        if measurement.curves:
            from slgui.app.campaign_curves import attach

            experiment = attach(change, experiment, measurement.curves)
        if measurement.failed or not experiment.results:
            experiment = replace(experiment, status="failed")
        return change.put_experiment(experiment)
