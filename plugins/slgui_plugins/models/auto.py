"""The default model."""

from slgui.api import Dataset, Fitting, Floats, Model, Posterior, Settings
from slgui_plugins.models.gp import GaussianProcess


class AutoModel(Model):
    name = "auto"
    title = "Automatic"
    help = "The model that needed the fewest experiments in our tests, for your kind of data."
    supports = frozenset({"values", "success", "history"})

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self._models: dict[type[Model], Model] = {}

    def fit(self, data: Dataset, candidates: Floats, fitting: Fitting) -> Posterior:
        kind = _suited(data)
        if kind not in self._models:
            self._models[kind] = kind()
        return self._models[kind].fit(data, candidates, fitting)


def _suited(data: Dataset) -> type[Model]:
    if data.history:
        # Imported here because it builds on this package.
        from slgui_plugins.transfer.multitask import MultiTask

        return MultiTask
    return GaussianProcess
