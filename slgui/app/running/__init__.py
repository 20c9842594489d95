"""The one loop on a campaign's instrument: plan, measure, analyse, record."""

from slgui.app.running.access import (
    Consent,
    choose,
    description,
    needs_consent,
    switch_off,
    test_connection,
    truth,
)
from slgui.app.running.loop import Run, stored_rules
from slgui.app.running.rules import Ending, Rules, results_standing
from slgui.app.running.unattended import run

__all__ = [
    "Consent",
    "Ending",
    "Rules",
    "Run",
    "choose",
    "description",
    "needs_consent",
    "results_standing",
    "run",
    "stored_rules",
    "switch_off",
    "test_connection",
    "truth",
]
