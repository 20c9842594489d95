"""Run, Pause and Step for a campaign's instrument, and the choice of that instrument."""

from PySide6.QtWidgets import QSizePolicy

from slgui.api import Instrument
from slgui.app.components import registry
from slgui.app.running import results_standing
from slgui.core.errors import Cancelled, PluginError
from slgui.gui.dialogs import FormDialog, Work
from slgui.gui.forms import ComponentPicker
from slgui.gui.page import OpenCampaign, Pane
from slgui.gui.widgets import Card, button, counter, label, row, set_role

USUAL_BUDGET = 100


class RunBar(Pane):
    """Shown above every page, if the instrument measures without a person."""

    def __init__(self, shared: OpenCampaign) -> None:
        super().__init__()
        self.shared, self.campaign = shared, shared.campaign
        self.automatic = False
        self._pausing = False
        self.chooser = button("", self.choose, "link", "Choose what measures the experiments.")
        self.chooser.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.budget = counter(shared.record.design.budget or USUAL_BUDGET, 1_000_000, "Budget")
        self.batch = counter(1, 2000, "Batch size")
        self.run_button = button("Run", self.toggle, "primary", "F5")
        self.step_button = button("Step", self.step, tip="Plan and measure one batch.")
        self.run_button.setMinimumWidth(90)
        self._state = label(role="muted")
        self.heading.hide()
        controls = row(
            self.run_button,
            self.step_button,
            label("  until"),
            self.budget,
            "results,",
            self.batch,
            "at a time",
            None,
            self._state,
        )
        card = Card("", controls)
        card.body.setContentsMargins(10, 7, 14, 7)
        self.tasks.show_progress = False
        self.body.addWidget(card)
        self.outer_layout.setContentsMargins(20, 12, 20, 0)
        self.outer_layout.setSpacing(0)
        self.outer_layout.addWidget(self.tasks)  # below the buttons, so that they stay in place
        self.tasks.busy_changed.connect(self._show_state)
        shared.changed.connect(self._show_state)
        self._show_state()

    def choose(self) -> None:
        picker = ComponentPicker(Instrument, self.shared.record.design.instrument)

        def read() -> Work:
            chosen, campaign = picker.selection(), self.campaign
            return lambda task: campaign.set_design(campaign.design.replace(instrument=chosen))

        dialog = FormDialog(self.chooser, "Instrument", picker, "Use it", read)
        dialog.accepted.connect(self.shared.reload)
        dialog.open()

    def toggle(self) -> None:
        if self.tasks.busy:
            self.pause()
        elif self.automatic:
            self.run()

    def run(self) -> None:
        if self.budget.value() <= (done := results_standing(self.shared.record)):
            self.banner.say(f"There are {done} results already. Raise the number to go on.")
        else:
            self._run_until(self.budget.value())

    def step(self) -> None:
        self._run_until(results_standing(self.shared.record) + self.batch.value())

    def pause(self) -> None:
        """Stop the instrument. Results so far are saved, and Run goes on from there."""
        self._pausing = True
        self.tasks.cancel()
        self._show_state()

    def unfinished(self) -> str:
        return "The instrument is running, and will be stopped." if self.tasks.busy else ""

    def _run_until(self, budget: int) -> None:
        def done(results: int) -> None:
            self.shared.reload()
            if results < budget:
                self.banner.say("Every candidate has been tried. Widen the design to go on.")

        def failed(error: BaseException) -> None:
            self.shared.reload()
            if not isinstance(error, Cancelled):
                raise error

        batch, self._pausing = self.batch.value(), False
        self.banner.clear()
        self.tasks.run(lambda task: self.campaign.run(budget, batch, task), done, failed=failed)

    def _show_state(self) -> None:
        name, busy = self.shared.record.design.instrument.name, self.tasks.busy
        try:
            instrument = registry().get(Instrument, name)
            title, supports = instrument.title, instrument.supports
        except PluginError:  # Run says what to install
            title, supports = f"{name} (not installed)", frozenset({"automatic"})
        self.automatic = "automatic" in supports
        if self.parentWidget() or not self.automatic:  # shown with no parent, it is a window
            self.setVisible(self.automatic)
        self.chooser.setText("Change instrument…" if self.automatic else "Use an instrument…")
        self.run_button.setText("Pause" if busy else "Run")
        set_role(self.run_button, "" if busy else "primary")
        for control in (self.step_button, self.budget, self.batch, self.chooser):
            control.setEnabled(not busy)
        doing = ("Pausing: " if self._pausing else "Running: ") if busy else ""
        simulated = "simulated" in supports and "simulat" not in title.lower()
        self._state.setText(doing + title + " (simulated)" * simulated)
