"""The default model."""

from slgui_plugins.models.gp import GaussianProcess


class AutoModel(GaussianProcess):
    name = "auto"
    title = "Automatic"
    help = "The model that needed the fewest experiments in our tests, for your kind of data."
