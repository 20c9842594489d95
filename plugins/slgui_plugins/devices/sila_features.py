"""A SiLA 2 server's commands, from the feature definitions that every server must hand out."""

from typing import Any, NamedTuple
from xml.etree import ElementTree

_SILA = {"": "http://www.sila-standard.org"}


class Element(NamedTuple):
    """A parameter or response."""

    name: str
    kind: str
    """Such as Real, String or List."""
    unit: str


class Command(NamedTuple):
    feature: str
    name: str
    observable: bool
    parameters: list[Element]
    responses: list[Element]
    intermediate_responses: list[Element]


def commands_of(client: Any) -> list[Command]:
    service = client.SiLAService
    definitions = map(service.GetFeatureDefinition, service.ImplementedFeatures.get())
    return [command for each in definitions for command in commands_in(each.FeatureDefinition)]


def commands_in(definition: str) -> list[Command]:
    feature = ElementTree.fromstring(definition)
    named = {_text(x, "Identifier"): x for x in feature.findall("DataTypeDefinition", _SILA)}

    def element(node: ElementTree.Element) -> Element:
        name, kind, unit = _text(node, "Identifier"), "", ""
        # Down through constraints, lists and named types, none of which may hold itself.
        for _ in range(20):
            if (inner := node.find("DataType/*", _SILA)) is None:
                break
            tag, text = inner.tag.rpartition("}")[2], (inner.text or "").strip()
            unit = unit or _text(inner, "Constraints/Unit/Label")
            kind = kind or {"Basic": text, "List": tag, "Structure": tag}.get(tag, "")
            node = named.get(text, inner) if tag == "DataTypeIdentifier" else inner
        return Element(name, kind, unit)

    return [
        Command(
            _text(feature, "Identifier"),
            _text(command, "Identifier"),
            _text(command, "Observable") == "Yes",
            *(
                [element(node) for node in command.findall(tag, _SILA)]
                for tag in ("Parameter", "Response", "IntermediateResponse")
            ),
        )
        for command in feature.findall("Command", _SILA)
    ]


def _text(node: ElementTree.Element, path: str) -> str:
    return node.findtext(path, "", _SILA).strip()
