"""Projects boards, from an archive's `card` records.

A record may also have `repo`, for an item of another repository, or `redacted`, for one that the
token cannot see.
"""

import re
from collections.abc import Collection, Sequence
from functools import partial

from tests.fakehub.archive import Record
from tests.fakehub.errors import NotFoundError
from tests.fakehub.events import Node
from tests.fakehub.paging import connection
from tests.fakehub.times import parse_time


def organization(
    cards: Sequence[Record],
    now: int,
    missing: Collection[str],
    private: Collection[str],
    login: str,
    withheld: str | None = None,
) -> Node | None:
    """`withheld` names the level that is null, with no error, as for a fine-grained token."""

    def project(arguments: Node) -> Node | None:
        name = f"{login}/{arguments['number']}"
        if name in missing:
            raise NotFoundError(f"a ProjectV2 with the number {arguments['number']}")
        seen = (x for x in cards if x["board"] == name and parse_time(x["seen_at"]) <= now)
        items = [
            _item(x) for x in {x["id"]: x for x in seen}.values() if x.get("fields") is not None
        ]
        nulls = {"content": None, "fieldValues": partial(_page, [None, None])}
        if withheld in nulls:
            items = [item | {withheld: nulls[withheld]} for item in items]
        page = partial(_page, [None] * len(items) if withheld == "items" else items)
        return None if withheld == "projectV2" else {"public": name not in private, "items": page}

    return None if withheld == "organization" else {"projectV2": project}


def _page(nodes: Sequence[Node], arguments: Node) -> Node:
    keys, after = [(place,) for place in range(len(nodes))], arguments.get("after")
    return connection(keys, nodes.__getitem__, order="cards", first=arguments["first"], after=after)


def _item(card: Record) -> Node:
    content = {"__typename": "DraftIssue", "title": card.get("title", "")}
    if card.get("issue"):
        repository = {"nameWithOwner": card.get("repo", "kubernetes/enhancements")}
        content |= {"__typename": "Issue", "number": card["issue"], "repository": repository}
    # As on GitHub, the title is a field too, and the labels come as a kind that nobody asked about.
    fields = {"Title": content["title"], **card["fields"]}
    values = [{"__typename": "ProjectV2ItemFieldLabelValue"}, *map(_value, fields, fields.values())]
    return {
        "id": card["id"],
        "content": None if card.get("redacted") else content,
        "fieldValues": partial(_page, values),
    }


def _value(name: str, text: str) -> Node:
    kind, said = "SingleSelect", {"name": text}
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        kind, said = "Date", {"date": text}
    elif re.fullmatch(r"\d+(\.0)?", text):
        kind, said = "Number", {"number": float(text)}
    elif name == "Title" or "://" in text:
        kind, said = "Text", {"text": text}
    field = "ProjectV2SingleSelectField" if kind == "SingleSelect" else "ProjectV2Field"
    named = {"field": {"__typename": field, "name": name}}
    return {"__typename": f"ProjectV2ItemField{kind}Value", **said, **named}
