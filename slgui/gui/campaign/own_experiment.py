"""The form for an experiment or control that the chemist adds to a batch."""

from PySide6.QtWidgets import QLineEdit, QWidget

from slgui.app import editing
from slgui.core.experiment import Conditions, Role
from slgui.core.parameters import Choice
from slgui.gui.dialogs import FormDialog, Work
from slgui.gui.entries import NumberEdit
from slgui.gui.forms import form_layout
from slgui.gui.page import OpenCampaign
from slgui.gui.widgets import Combo, label


def ask_for_experiment(parent: QWidget, shared: OpenCampaign, role: Role, like: Conditions) -> None:
    """The entries start out as the conditions `like`."""
    design, form, note = shared.record.design, form_layout(), QLineEdit()
    entries: dict[str, Combo | NumberEdit] = {}
    for name in design.controlled_columns:
        parameter, value = design.parameter(name), like.get(name)
        if isinstance(parameter, Choice):
            entries[name] = Combo({level: level for level in parameter.values}, value)
        else:
            hint = "{:g} to {:g}".format(*getattr(parameter, "span", (0, 1)))
            entries[name] = NumberEdit(None if value is None else float(value), name, hint)
        unit = getattr(parameter, "unit", "")
        form.addRow(label(f"{name} ({unit})" if unit else name), entries[name])
    form.addRow("Note", note)

    def read() -> Work:
        conditions, text = {name: entry.value() for name, entry in entries.items()}, note.text()
        return lambda task: editing.add_planned(shared.campaign, conditions, role, text)

    title = "Add a control" if role == "control" else "Add an experiment"
    dialog = FormDialog(parent, title, form, "Add", read)
    dialog.accepted.connect(shared.reload)
    dialog.open()
