"""How to make up a stock."""

from slgui.core.amounts import volume_text
from slgui.core.stock import Dosing, Stock


def recipe(stock: Stock, dosing: Dosing, prepare: float) -> str:
    """In words, for `prepare` µL of a liquid or mg of a solid."""
    if stock.solid:
        return f"Weigh into the wells before any liquid: {_mass(prepare)} in all."
    if stock.pure or not stock.contains:
        return f"Use {volume_text(prepare)} as it comes."
    solutes = " and ".join(_solute(stock, name, dosing, prepare) for name in stock.contains)
    return (
        f"Dissolve {solutes} in some {stock.solvent or 'solvent'}, "
        f"then make up to {volume_text(prepare)}."
    )


def _solute(stock: Stock, name: str, dosing: Dosing, volume: float) -> str:
    strength, basis = stock.strength(name)
    amount = strength * volume
    if basis == "volume":
        return f"{volume_text(float(f'{amount:.4g}'))} of {name}"
    if basis == "mass":
        return f"{_mass(amount)} of {name}"
    moles = f"{amount / 1000:.4g} mmol" if amount >= 1000 else f"{amount:.4g} µmol"
    if name in dosing.molar_mass:
        per_mole = dosing.molar_mass[name]
        return f"{_mass(amount * per_mole / 1000)} of {name} ({moles} at {per_mole:g} g/mol)"
    return f"{moles} of {name}"


def _mass(milligrams: float) -> str:
    return f"{milligrams / 1000:.4g} g" if milligrams >= 1000 else f"{milligrams:.4g} mg"
