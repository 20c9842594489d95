"""Any program as the instrument."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from slgui.api import Bench, DeviceError, Experiment, Instrument, Measurement, setting, setting_up
from slgui_plugins.devices.limits import ParameterLimits
from slgui_plugins.devices.programs import LOG, command_line, job_folder, run_program

STOP_SECONDS = 60


class CommandSettings(ParameterLimits):
    program: Path | None = setting(None, "Program")
    """It finds experiments.csv in the folder that the environment variable SLGUI_FOLDER names, and
    fills it in, or leaves a sheet or curve files there."""
    arguments: tuple[str, ...] = setting((), "Arguments")
    """Passed on as they are; no shell reads them. It starts in the campaign's folder."""
    minutes: float = setting(60.0, "Longest run", "minutes", gt=0)
    """After this, the program is ended."""
    whole_batch: bool = setting(False, "A whole batch at once")
    """Run it once for each batch, instead of once for each experiment."""
    stop_program: Path | None = setting(None, "Program that switches off")
    """Run after Stop, an error or a crash."""
    stop_arguments: tuple[str, ...] = setting((), "Its arguments")
    """Passed on as they are."""


class ExternalCommand(Instrument):
    name = "command"
    title = "External command"
    help = "Runs your own program for each experiment, and reads the files that it writes."
    settings: CommandSettings

    def __init__(self, settings: CommandSettings | None = None) -> None:
        super().__init__(settings)
        if not self.settings.whole_batch:
            self.supports = self.supports | {"one-at-a-time"}  # type: ignore[misc]

    def check(self, batch: Sequence[Experiment], bench: Bench) -> None:
        self.settings.check(batch, bench.design)
        self.test_connection(bench)

    def test_connection(self, bench: Bench) -> str:
        settings = self.settings
        line = command_line(settings.program, settings.arguments, bench)
        if settings.stop_program:
            command_line(settings.stop_program, settings.stop_arguments, bench)
        return f"Found {line[0]}. It was not run."

    def measure(self, batch: Sequence[Experiment], bench: Bench) -> Iterator[Measurement]:
        with setting_up():
            line = command_line(self.settings.program, self.settings.arguments, bench)
            folder = job_folder(batch, bench)
        bench.say(f"{Path(line[0]).name} is running.")
        run_program(line, folder, 60 * self.settings.minutes, bench)
        files = sorted(path for path in folder.iterdir() if path.is_file() and path.name != LOG)
        answers, problems = bench.files.read(files, batch)
        yield from answers
        if left := bench.files.awaited(batch):
            causes = " ".join(problems.values())
            raise DeviceError(f"The program left no result for {left[0].id} in {folder}. {causes}")

    def switch_off(self, bench: Bench) -> str:
        if not self.settings.stop_program:
            return "No program is set that switches the cell off."
        line = command_line(self.settings.stop_program, self.settings.stop_arguments, bench)
        # Not beside the campaign, whose disk may be the very thing that failed.
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            run_program(line, Path(folder), STOP_SECONDS, bench)
        return "The program that switches off has run."
