"""The preview of an earlier campaign or sheet, with its columns to match, before it is added."""

from pathlib import Path

import pandas as pd
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget

from slgui.app.campaign import Campaign
from slgui.app.tables import Pasted, Unsettled
from slgui.app.transfer.history import HistoryPreview, add_history, preview_history
from slgui.gui.sheets.questions import QuestionForm
from slgui.gui.tables import Table
from slgui.gui.tasks import Task, TaskBar
from slgui.gui.widgets import MARGINS, button, column, label, row, scrolled

MOST_QUESTIONS = 30


class AddDialog(QDialog):
    added = Signal(object)
    """The `HistoryPreview`, once it is saved."""

    def __init__(self, parent: QWidget, campaign: Campaign, source: Path | Pasted) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add to the history")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._campaign, self._source = campaign, source
        self.tasks, self.form, self.table = TaskBar(), QuestionForm(), Table()
        self.summary, self.remarks = label("Reading…", "muted"), label(role="muted", wrap=True)
        self.add_button = button("Add to the history", self._save, "primary")
        self._asking = scrolled(column(self.form, None))
        self._asking.hide()
        title = row(label(source.name, "heading"), None, self.summary)
        layout = column(title, self.tasks, self._asking)
        layout.addWidget(self.table, 1)
        layout.addWidget(self.remarks)
        layout.addLayout(row(None, button("Cancel", self.reject), self.add_button))
        layout.setContentsMargins(*MARGINS)
        self.setLayout(layout)
        self.resize(940, 600)
        self.form.changed.connect(self._read)
        self._read()

    def _read(self) -> None:
        campaign, source, answers = self._campaign, self._source, self.form.answers()

        def work(_: Task) -> tuple[HistoryPreview, pd.DataFrame]:
            preview = preview_history(campaign.record(), source, answers=answers)
            return preview, preview.table

        self.add_button.setEnabled(False)
        self.tasks.run(work, self._show, "Reading…", failed=self._fail, latest=True)

    def _show(self, read: tuple[HistoryPreview, pd.DataFrame]) -> None:
        if self.tasks.busy:  # an answer has changed since
            return
        preview, rows = read
        waiting = preview.open_questions
        asked = {question.key for question in preview.questions}
        self.form.forget(self.form.rows.keys() - asked - self.form.answers().keys())
        settled = [question for question in preview.questions if question not in waiting]
        self.form.set_questions([*waiting, *settled][:MOST_QUESTIONS], preview.answers)
        self._fit_questions()
        self.table.set_frame(rows, range(len(rows)))
        self.summary.setText(preview.summary if preview.tasks else "")
        self.remarks.setText(" ".join(preview.remarks)[:700])
        if waiting:
            self.tasks.banner.say("Choose an answer below wherever it says 'Choose…'.")
        else:
            self.tasks.banner.say("\n".join(preview.warnings[:4]), "warning")
        self.add_button.setEnabled(not waiting)

    def _fit_questions(self) -> None:
        self._asking.setVisible(bool(self.form.rows))
        self._asking.setFixedHeight(min(200, 42 * len(self.form.rows)))

    def _fail(self, error: BaseException) -> None:
        self.form.setEnabled(True)
        self.summary.clear()
        if isinstance(error, Unsettled):
            self.form.set_questions(error.questions)
            self._fit_questions()
        elif not self.tasks.busy:
            self.table.set_frame(pd.DataFrame())
            self.tasks.banner.fail(error)

    def _save(self) -> None:
        campaign, source, answers = self._campaign, self._source, self.form.answers()
        self.add_button.setEnabled(False)
        self.form.setEnabled(False)

        def work(_: Task) -> HistoryPreview:
            saved = add_history(campaign, source, answers=answers)
            campaign.record()  # read here, not in the window's thread
            return saved

        self.tasks.run(work, self._saved, "Saving…", failed=self._fail)

    def _saved(self, preview: HistoryPreview) -> None:
        self.added.emit(preview)
        self.accept()

    def reject(self) -> None:
        if self.form.isEnabled():  # or else it is being saved
            super().reject()
