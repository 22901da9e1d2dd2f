"""Reads a plan's fields from the graph.

graphql-core's executor is too slow for the benchmarks. It also refuses a null in a non-null
field, which GitHub does send, as the label of a label event.
"""

from typing import Any

from tests.fakehub.errors import NotFoundError
from tests.fakehub.events import Node
from tests.fakehub.planning import Field, Plan

Json = dict[str, Any]
_Path = tuple[str | int, ...]


def execute(plan: Plan, root: Node) -> Json:
    errors: list[Json] = []

    def read_object(node: Node, type_name: str, fields: list[Field], path: _Path) -> Json:
        result = {}
        for field in fields:
            value = type_name if field.name == "__typename" else node[field.name]
            if field.selections and value is not None:
                value = read_value(value, field, (*path, field.key))
            result[field.key] = value
        return result

    def read_value(value: Any, field: Field, path: _Path) -> Any:
        if isinstance(value, dict):
            type_name = value.get("__typename", field.type_name)
            return read_object(value, type_name, field.selections[type_name], path)
        if isinstance(value, list):
            return [read_value(entry, field, (*path, index)) for index, entry in enumerate(value)]
        if value is None:
            return None
        try:
            return read_value(value(field.arguments), field, path)
        except NotFoundError as error:
            errors.append(error.as_json() | {"path": list(path)})
            return None

    data = read_object(root, "Query", plan.fields, ())
    return {"data": data, "errors": errors} if errors else {"data": data}
