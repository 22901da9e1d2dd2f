"""Holds sigtrack's queries and the stand-in's schema to GitHub's published schema.

To run them all, install npm's @octokit/graphql-schema and set GITHUB_SCHEMA to its schema.graphql.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import graphql
import pytest
from graphql import GraphQLNamedType, GraphQLSchema

from sigtrack.sources.github.queries import (
    BOARD_ITEMS,
    CONNECTIONS,
    LIST_ITEMS,
    file_texts,
    item_details,
    latest_items,
    next_page,
    privacy,
    pull_checks,
)
from tests.fakehub.planning import schema as stand_in_schema


def every_query():
    """Return one query of each shape."""
    pages = [next_page(kind, name) for kind, names in CONNECTIONS.items() for name in names]
    return [
        BOARD_ITEMS,
        LIST_ITEMS,
        item_details(2),
        file_texts(2),
        latest_items(2),
        privacy(2),
        pull_checks([[1], [2, 3]]),
        *pages,
    ]


each_query = pytest.mark.parametrize(
    "query", every_query(), ids=lambda query: query.split()[1].partition("(")[0]
)


@pytest.fixture(scope="module")
def github_schema() -> GraphQLSchema:
    path = os.environ.get("GITHUB_SCHEMA")
    if not path:
        pytest.skip("GITHUB_SCHEMA does not name a copy of GitHub's schema.graphql")
    # The published schema breaks some of graphql-core's rules.
    return graphql.build_schema(Path(path).read_text("utf-8"), assume_valid=True)


def declarations(named_type: GraphQLNamedType) -> Iterator[str]:
    """Return each thing that a type declares, as a line that can be sought in another schema."""
    name = named_type.name
    yield f"{name} is a {type(named_type).__name__}"
    for field_name, field in getattr(named_type, "fields", {}).items():
        yield f"{name}.{field_name}: {field.type}"
        for argument_name, argument in getattr(field, "args", {}).items():
            yield f"{name}.{field_name}({argument_name}: {argument.type})"
    for value in getattr(named_type, "values", ()):
        yield f"{name}.{value}"
    for member in getattr(named_type, "types", ()):
        yield f"{name} includes {member}"
    for interface in getattr(named_type, "interfaces", ()):
        yield f"{name} implements {interface}"


def all_declarations(schema: GraphQLSchema) -> set[str]:
    return {line for named_type in schema.type_map.values() for line in declarations(named_type)}


@each_query
def test_query_is_valid_for_the_stand_in(query):
    assert graphql.validate(stand_in_schema(), graphql.parse(query)) == []


@each_query
def test_query_is_valid_for_github(query, github_schema):
    assert graphql.validate(github_schema, graphql.parse(query)) == []


def test_the_stand_in_declares_nothing_that_github_does_not(github_schema):
    assert all_declarations(stand_in_schema()) - all_declarations(github_schema) == set()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("title: String!", "title: String"),
        ("first: Int", "first: Int!"),
        ("OPEN", "AJAR"),
        ("union Any = Item", "union Any = Item | Query"),
    ],
)
def test_the_comparison_notices_a_difference(old, new):
    source = """
        type Query { items(first: Int): [Any] }
        type Item { title: String!, state: State }
        enum State { OPEN }
        union Any = Item
    """
    original, changed = (graphql.build_schema(text) for text in (source, source.replace(old, new)))

    assert all_declarations(changed) - all_declarations(original)
