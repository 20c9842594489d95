"""A component chosen by name, with its settings."""

from typing import Any

from pydantic import Field, model_validator

from slgui.core.value import Value


class Selection(Value):
    """In a specification, either `"gp"` or `{name = "ucb", exploitation = 0.5}`."""

    name: str
    settings: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, data: Any) -> Any:
        if isinstance(data, str):
            return {"name": data}
        if isinstance(data, dict) and "name" in data and "settings" not in data:
            return {"name": data["name"], "settings": {k: data[k] for k in data if k != "name"}}
        return data
