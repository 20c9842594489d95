"""A panel, made of plain Qt widgets."""

from typing import Any, Literal

from slgui.api import Panel, Settings, Window, setting


class DilutionSettings(Settings):
    unit: Literal["µL", "mL"] = setting("mL", "Volumes in")
    """The unit of all volumes."""


def recipe(stock: float, wanted: float, total: float, unit: str) -> str:
    if wanted > stock:
        return "Diluting cannot make it stronger than the stock."
    taken = total * wanted / stock
    return f"Take {taken:.4g} {unit} of stock, and make up to {total:g} {unit} with solvent."


class Dilution(Panel):
    name = "dilution"
    title = "Dilution calculator"
    help = "Works out how much of a stock gives the concentration that you want."
    settings: DilutionSettings

    def build(self, window: Window) -> Any:
        # Imported here, so that the command line need not load Qt.
        from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QLabel, QWidget

        unit, widget, answer = self.settings.unit, QWidget(), QLabel()
        form, boxes = QFormLayout(widget), []
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.FieldsStayAtSizeHint)

        def calculate() -> None:
            stock, wanted, total = (box.value() for box in boxes)
            answer.setText(recipe(stock, wanted, total, unit))

        for title, value in (("Stock (mM)", 100), ("Wanted (mM)", 5), (f"Volume ({unit})", 10)):
            box = QDoubleSpinBox(decimals=3, minimum=0.001, maximum=1e5, value=value)
            box.valueChanged.connect(calculate)
            form.addRow(title, box)
            boxes.append(box)
        form.addRow(answer)
        calculate()
        return widget
