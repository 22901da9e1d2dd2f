"""A TOML file of settings, whose faults are told by file, line and key."""

import re
import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError

from sigtrack.domain.errors import InputError, describe_invalid
from sigtrack.sources.formats.text import decode_text

MAX_BYTES = 1_000_000

M = TypeVar("M", bound=BaseModel)
Key = tuple[str, ...]

_DOTTED = r"""(?:[\w. \t-]|"[^"]*+"|'[^']*+')++"""
_HEADER = re.compile(rf"\s*\[\[?({_DOTTED})\]\]?\s*(?:#.*)?$")
_ASSIGNMENT = re.compile(rf"({_DOTTED})=")


def parse_settings(data: bytes, model: type[M], name: str) -> M:
    """Raises InputError. `name` is what the message calls the file."""
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} has more than {MAX_BYTES:,} bytes.")
    # Text copied from a web page brings no-break spaces, which look right and are not TOML.
    text = decode_text(data).replace("\N{NO-BREAK SPACE}", " ")
    try:
        tables = tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"{name} is not valid TOML: {error}") from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply.") from None
    try:
        return model.model_validate(tables)
    except ValidationError as error:
        unknown = [fault for fault in error.errors() if fault["type"] == "extra_forbidden"]
        key = tuple(map(str, (unknown or error.errors())[0]["loc"]))
        place = f"{name}, line {line}" if (line := _line_of(key, text)) else name
        cause = _describe_unknown(key, model) if unknown else describe_invalid(error)
        raise InputError(f"{place}: {cause}") from None


def _describe_unknown(key: Key, model: type[BaseModel]) -> str:
    """A misspelt key is nearest to one of its own table, and a misplaced one to its namesake."""
    known = list(_keys(model, (), key))
    siblings = {each[-1]: each for each in known if each[:-1] == key[:-1]}
    anywhere = {each[-1]: each for each in reversed(known)} | siblings
    word = key[-1].lower()
    close = [word] if word in anywhere else get_close_matches(word, siblings, 1)
    nearest = anywhere[(close or get_close_matches(word, siblings, 1, 0))[0]]
    return f"unknown key {'.'.join(key)}. The nearest is {'.'.join(nearest)}."


def _keys(kind: Any, table: Key, asked: Key) -> Iterator[Key]:
    """Every valid key. A table that the user names takes its name from the key in question."""
    if get_origin(kind) is dict:
        is_inside = len(asked) > len(table) and asked[: len(table)] == table
        name = asked[len(table)] if is_inside else "NAME"
        yield from _keys(get_args(kind)[1], (*table, name), asked)
    elif isinstance(kind, type) and issubclass(kind, BaseModel):
        for name, field in kind.model_fields.items():
            yield (*table, name)
            yield from _keys(field.annotation, (*table, name), asked)


def _line_of(key: Key, text: str) -> int | None:
    """The first line that sets the key, or else the closest table or list that holds it."""
    first_lines: dict[Key, int] = {}
    for number, written in _written_keys(text):
        for length in range(1, min(len(written), len(key)) + 1):
            first_lines.setdefault(written[:length], number)
    holders = (key[:length] for length in range(len(key), 0, -1))
    return next((first_lines[holder] for holder in holders if holder in first_lines), None)


def _written_keys(text: str) -> Iterator[tuple[int, Key]]:
    """tomllib keeps no positions, so the lines are looked through again."""
    table: Key = ()
    for number, line in enumerate(text.split("\n"), 1):
        if header := _HEADER.match(line):
            table = _split(header[1])
            yield number, table
        elif assignment := _ASSIGNMENT.match(line):
            yield number, table + _split(assignment[1])


def _split(dotted: str) -> Key:
    try:
        value: Any = tomllib.loads(f"{dotted} = 0")
    except tomllib.TOMLDecodeError:  # a line inside a long string
        return ()
    parts = []
    while isinstance(value, dict):
        [(part, value)] = value.items()
        parts.append(part)
    return tuple(parts)
