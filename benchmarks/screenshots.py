"""Makes the pictures in docs/images, from simulated results.

    python benchmarks/screenshots.py [FOLDER]

It needs no display. With QT_SCALE_FACTOR=2 they show the window at 200% scaling.
"""

import os
import sys
import tempfile
from pathlib import Path

SIZE = (1366, 730)


def simulated_yields(batch):
    """A made-up coupling, which likes bulky ligands, more palladium and about 80 °C."""
    ligand = {"PPh3": 0.3, "PCy3": 0.5, "XPhos": 0.95, "SPhos": 0.85, "JohnPhos": 0.7}
    heat = 1 - ((batch["temperature"] - 80) / 60) ** 2
    loading = batch["Pd loading"] / (batch["Pd loading"] + 0.3)
    return batch.assign(**{"yield": (100 * batch["ligand"].map(ligand) * heat * loading).round()})


def main(folder: Path) -> None:
    from slgui import Campaign
    from slgui.app.tables import write_table
    from slgui.app.templates import templates
    from slgui.gui import files, launch, navigation
    from slgui.gui.tasks import settle
    from slgui.gui.theme import theme

    window = launch.start()
    window.resize(*SIZE)
    theme.apply("light")
    files.preferences().setValue("folder", ".")

    def shoot(name: str) -> None:
        settle(300)
        window.grab().save(str(folder / f"{name}.png"), quality=0)
        print(folder / f"{name}.png")

    def close() -> None:
        window.close_tab(window.tabs.currentIndex())

    shoot("start")
    template = next(t.path for t in templates() if t.title == "Reaction conditions")
    campaign = Campaign.create("Coupling.slgui", template)
    campaign.set_design(campaign.design.replace(name="Coupling, with simulated yields"))
    for _ in range(2):
        campaign.add_results(simulated_yields(campaign.suggest(8)))
    results = campaign.experiments()[[*campaign.design.columns, "yield"]]
    write_table(results, sheet := Path("Simulated screen.xlsx"))
    navigation.new_campaign(table=sheet)
    shoot("spreadsheet")
    close()

    navigation.open_campaign(campaign.path, "design")
    shoot("design")
    window.current.suggest(8)
    settle(300)
    window.current.page.table.selectRow(1)
    shoot("batch")
    close()

    navigation.open_panel("demo")
    settle(300)
    shoot("progress")
    theme.apply("dark")
    shoot("progress-dark")


if __name__ == "__main__":
    images = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parents[1] / "docs" / "images")
    (images := images.absolute()).mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["SLGUI_HOME"] = home
        os.chdir(home)
        main(images)
