"""Checks a query as GitHub would, and reduces it to a tree of the fields to read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import graphql
from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    GraphQLObjectType,
    GraphQLSchema,
    NamedTypeNode,
    SelectionNode,
    SelectionSetNode,
)
from graphql.execution import VariableValues

from tests.fakehub.errors import QueryError

MAX_PAGE_SIZE = 100
MAX_NODES = 500_000
CONNECTIONS_PER_POINT = 100


@dataclass(frozen=True, slots=True)
class Field:
    key: str
    name: str
    arguments: dict[str, Any]
    type_name: str
    # What to read from the value, for each type it may have. Empty for a scalar.
    selections: dict[str, list["Field"]]
    # The most that reading the field once can open and return.
    connections: int = 0
    nodes: int = 0

    @property
    def children(self) -> list["Field"]:
        return [child for fields in self.selections.values() for child in fields]


@dataclass(frozen=True)
class Plan:
    fields: list[Field]

    @property
    def cost(self) -> int:
        connections = sum(field.connections for field in self.fields)
        return max(1, int(connections / CONNECTIONS_PER_POINT + 0.5))

    @property
    def nodes(self) -> int:
        return sum(field.nodes for field in self.fields)

    @property
    def repositories(self) -> list[Field]:
        return [field for field in self.fields if field.name == "repository"]


@cache
def schema() -> GraphQLSchema:
    return graphql.build_schema(Path(__file__).with_name("schema.graphql").read_text("utf-8"))


def plan_query(query: str, variables: dict[str, Any], operation_name: str | None = None) -> Plan:
    """Raise QueryError for a query that GitHub would refuse."""
    try:
        document = _validated(query)
        operation = graphql.get_operation_ast(document, operation_name)
        if operation is None:
            raise QueryError("The document does not have exactly one such operation.")
        values = graphql.get_variable_values(
            schema(), operation.variable_definitions or (), variables
        )
        if isinstance(values, list):
            raise values[0]
        plan = Plan(_Planner(document, values).fields(_type("Query"), [operation.selection_set]))
    except GraphQLError as error:
        raise QueryError(error.message) from error
    if plan.nodes > MAX_NODES:
        message = f"The query may return {plan.nodes:,} nodes, but the limit is {MAX_NODES:,}."
        raise QueryError(message, "MAX_NODE_LIMIT_EXCEEDED")
    return plan


@lru_cache(maxsize=256)
def _validated(query: str) -> DocumentNode:
    document = graphql.parse(query)
    if errors := graphql.validate(schema(), document):
        raise errors[0]
    return document


class _Planner:
    def __init__(self, document: DocumentNode, variables: VariableValues) -> None:
        self._variables = variables
        self._fragments = {
            definition.name.value: definition
            for definition in document.definitions
            if isinstance(definition, FragmentDefinitionNode)
        }
        # A batch spreads the same large fragments for each item, so plan their fields once.
        self._planned: dict[tuple[str | int, ...], Field] = {}

    def fields(self, parent: GraphQLObjectType, sets: Iterable[SelectionSetNode]) -> list[Field]:
        by_key = defaultdict(list)
        for selection_set in sets:
            for node in self._flatten(parent, selection_set):
                by_key[(node.alias or node.name).value].append(node)
        fields = []
        for key, nodes in by_key.items():
            identity = (parent.name, *map(id, nodes))
            if identity not in self._planned:
                self._planned[identity] = self._field(parent, key, nodes)
            fields.append(self._planned[identity])
        return fields

    def _field(self, parent: GraphQLObjectType, key: str, nodes: list[FieldNode]) -> Field:
        name = nodes[0].name.value
        if name == "__typename":
            return Field(key, name, {}, "String", {})
        if name not in parent.fields:
            raise QueryError("The stand-in does not serve introspection.")
        definition = parent.fields[name]
        arguments = graphql.get_argument_values(definition, nodes[0], self._variables)
        type_name = graphql.get_named_type(definition.type).name
        sets = [node.selection_set for node in nodes if node.selection_set]
        selections = {kind: self.fields(_type(kind), sets) for kind in _object_types(type_name)}
        children = [child for fields in selections.values() for child in fields]
        connections = sum(child.connections for child in children)
        node_count = sum(child.nodes for child in children)
        if "first" in definition.args:
            first = _page_size(name, arguments)
            connections, node_count = 1 + first * connections, first * (1 + node_count)
        return Field(key, name, arguments, type_name, selections, connections, node_count)

    def _flatten(
        self, parent: GraphQLObjectType, selection_set: SelectionSetNode
    ) -> Iterator[FieldNode]:
        for selection in selection_set.selections:
            if selection.directives and not self._is_included(selection):
                continue
            if isinstance(selection, FieldNode):
                yield selection
                continue
            is_spread = isinstance(selection, FragmentSpreadNode)
            fragment = self._fragments[selection.name.value] if is_spread else selection
            if _applies(fragment.type_condition, parent):
                yield from self._flatten(parent, fragment.selection_set)

    def _is_included(self, selection: SelectionNode) -> bool:
        skip, include = (
            graphql.get_directive_values(directive, selection, self._variables) or {}
            for directive in (graphql.GraphQLSkipDirective, graphql.GraphQLIncludeDirective)
        )
        return include.get("if", True) and not skip.get("if", False)


def _type(name: str) -> GraphQLObjectType:
    return graphql.assert_object_type(schema().type_map[name])


@cache
def _object_types(name: str) -> tuple[str, ...]:
    """Return the object types that a value of the named type may have."""
    named_type = schema().type_map[name]
    if graphql.is_abstract_type(named_type):
        return tuple(member.name for member in schema().get_possible_types(named_type))
    return (name,) if graphql.is_object_type(named_type) else ()


def _applies(condition: NamedTypeNode | None, parent: GraphQLObjectType) -> bool:
    return condition is None or parent.name in _object_types(condition.name.value)


def _page_size(connection: str, arguments: dict[str, Any]) -> int:
    first = arguments.get("first")
    if first is None:
        message = f"The `{connection}` connection needs a `first` value."
        raise QueryError(message, "MISSING_PAGINATION_BOUNDARIES")
    if not 1 <= first <= MAX_PAGE_SIZE:
        message = f"`first` on `{connection}` must be from 1 to {MAX_PAGE_SIZE}, not {first}."
        raise QueryError(message, "EXCESSIVE_PAGINATION")
    return first
