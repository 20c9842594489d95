"""Back-tests of strategies on measured tables."""

import time
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from slgui.app.backtest import Backtest, columns_of
from slgui.app.backtest_presets import Preset
from slgui.app.tables import Unsettled
from slgui.core.errors import Cancelled
from slgui.core.folders import user_folder
from slgui.gui import files
from slgui.gui.backtest.results_view import ResultsView, Snapshot
from slgui.gui.backtest.study_form import StudyForm
from slgui.gui.backtest.tables_form import TablesForm
from slgui.gui.messages import EmptyState
from slgui.gui.page import Pane
from slgui.gui.sheets.questions import QuestionForm
from slgui.gui.tasks import Task
from slgui.gui.widgets import button, column, label, row, scrolled

REDRAW = 0.7
"""Seconds between two updates of the curves, at least."""


class StrategiesTab(Pane):
    title = "Which strategy would have served best?"

    def __init__(self) -> None:
        super().__init__()
        self.test: Backtest | None = None
        self.tables, self.form, self.questions = TablesForm(), StudyForm(), QuestionForm()
        self.tables.files_chosen.connect(self.open_files)
        self.tables.preset_chosen.connect(self._use_preset)
        self.tables.changed.connect(self._update_buttons)
        self.tasks.busy_changed.connect(self._update_buttons)
        self.run_button = button("Run the back-test", self.run, "primary")
        self.export_button = button("Export…", self.export, tip="Figures, CSV tables and a report.")
        self.header.addWidget(self.export_button)
        self.header.addWidget(self.run_button)
        settings = column(label("Measured tables", "heading"), self.tables, self.form, None)
        settings.setContentsMargins(0, 0, 10, 0)
        side = scrolled(settings)
        side.setFixedWidth(300)
        side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.results, self._stack = ResultsView(), QStackedWidget()
        empty = EmptyState(
            "Try strategies on results that you already have",
            "Drop a table here, with a row for each experiment. slgui hides its results, plans "
            "campaigns on it again and again, and tells you how many experiments each strategy "
            "would have saved.",
            ("Choose a table…", self.tables.ask),
        )
        ready = EmptyState(
            "Ready to run",
            "At the left, say whether the result should be high or low, and check the inputs. "
            "Then press 'Run the back-test'; the curves fill in as the runs finish.",
        )
        for widget in (empty, ready, self.results):
            self._stack.addWidget(widget)
        self.questions.hide()
        self.body.addWidget(self.questions)
        self.body.addLayout(row(side, self._stack, spacing=6), 1)
        self._update_buttons()

    def unfinished(self) -> str:
        return "A back-test is still running." if self.tasks.busy else ""

    def open_files(self, paths: list[Path]) -> bool:
        if not (sheets := [p for p in paths if p.suffix.lower() in files.SHEET_SUFFIXES]):
            return False
        self.questions.clear()
        self.questions.hide()
        self.tasks.run(
            lambda task: columns_of(sheets[0]),
            lambda columns: self.tables.use_files(sheets, *columns),
            "Reading the table…",
        )
        return True

    def run(self) -> None:
        with self.banner.catching():
            read = self.tables.reader(self.questions.answers())
            study, workers, top_share = self.form.read()
            self.banner.clear()

            def work(task: Task) -> tuple[Backtest, Snapshot]:
                test = Backtest([p.replace(top_share=top_share) for p in read(task)], study)
                due = 0.0

                def publish() -> None:
                    nonlocal due
                    if (now := time.monotonic()) >= due and test.outcomes:
                        task.publish(Snapshot.of(test))
                        due = now + max(REDRAW, 10 * (time.monotonic() - now))

                with suppress(Cancelled):
                    test.run(workers, user_folder("cache") / "back-tests", task, publish)
                return test, Snapshot.of(test)

            self.test, self.results.paths = None, self.tables.paths
            self.tasks.run(work, self._ended, "Reading…", partial=self._show, failed=self._failed)

    def export(self) -> None:
        if (test := self.test) and (parent := files.ask_folder(self, "Export into a folder")):
            folder = files.unused(parent / "back-test")
            opener = ("Open the report", lambda: files.reveal(folder / "report.html"))
            self.tasks.run(
                lambda task: test.save(folder),
                lambda _: self.banner.say(f"Exported to {folder}.", "success", opener),
                "Drawing the figures…",
            )

    def _use_preset(self, preset: Preset) -> None:
        self.tables.use_data_sets(list(preset.data_sets))
        self.form.use(preset)

    def _show(self, snapshot: Snapshot) -> None:
        self.results.present(snapshot)
        self._stack.setCurrentWidget(self.results)

    def _ended(self, outcome: tuple[Backtest, Snapshot]) -> None:
        test, snapshot = outcome
        done, total = snapshot.runs_done
        if done:
            self.test = test
            self._show(snapshot)
        if done < total:
            self.banner.say(f"Stopped after {done} of {total} runs.", action=("Go on", self.run))
        self._update_buttons()

    def _failed(self, error: BaseException) -> None:
        if isinstance(error, Unsettled):
            self.questions.set_questions(error.questions)
            self.questions.show()
            self.banner.say("Answer what is unclear about the table, then run again.", "warning")
        else:
            self.banner.fail(error)

    def _update_buttons(self) -> None:
        chosen = bool(self.tables.paths or self.tables.data_sets)
        self.run_button.setEnabled(chosen and not self.tasks.busy)
        self.export_button.setEnabled(self.test is not None and not self.tasks.busy)
        if self._stack.currentWidget() is not self.results:
            self._stack.setCurrentIndex(chosen)
