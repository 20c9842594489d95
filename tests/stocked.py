"""Designs with stocks, shared by the tests of dosing and worklists."""

from slgui.app.campaign import Campaign
from slgui.core.design import Design
from slgui.core.experiment import Experiment

STOCKS = {
    "A": {"Pb": "1.5 M", "amine": "1.8 M"},
    "B": {"amine": "4.5 M"},
    "F": {"acid": "26.5 M"},
    "DMF": {},
}


def number(name, high, unit="M", **more):
    return {"name": name, "kind": "number", "unit": unit, "min": 0, "max": high, **more}


def design_of(parameters, stocks, more=None, **dosing):
    """`more` holds, by stock, its fields other than its contents."""
    listed = [{"name": n, "contains": c, **(more or {}).get(n, {})} for n, c in stocks.items()]
    objective = [{"name": "score", "goal": "maximize"}]
    return Design.parse(
        {"parameter": parameters, "objective": objective, "stock": listed, "dosing": dosing}
    )


def perovskite(stocks=STOCKS, more=None, extra=(), **dosing):
    parameters = [number("Pb", 1.5), number("amine", 4.5), number("acid", 10), *extra]
    return design_of(parameters, stocks, more, **{"total": "500 uL", **dosing})


def campaign_of(folder, design, rows):
    """With a planned experiment for each row of conditions."""
    rows = [r if isinstance(r, dict) else dict(zip(design.columns, r, strict=True)) for r in rows]
    experiments = [Experiment("", row, batch=1) for row in rows]
    return Campaign.create(folder / "run.slgui", design, experiments=experiments)
