from pathlib import Path

import pytest

from slgui.api.checks import check_component
from slgui.app.installation.component_reference import reference
from slgui.plugin_host.registry import registry

BUILT_INS = [listing for listing in registry().listings if listing.origin == "slgui"]


@pytest.mark.parametrize("listing", BUILT_INS, ids=lambda x: f"{x.kind} {x.name}")
def test_every_built_in_keeps_its_contract(listing):
    if listing.state == "incomplete":
        pytest.skip(listing.problem)
    assert not listing.problem
    check_component(listing.component)


def test_the_reference_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "components.md"
    assert page.read_text(encoding="utf-8") == reference(BUILT_INS), (
        "run: slgui --safe plugins reference > docs/components.md"
    )
