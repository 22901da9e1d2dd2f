"""Read a TOML file of settings, whose faults are told by file and key."""

import json
import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError

from sigtrack.domain.errors import InputError, describe_invalid

MAX_BYTES = 1_000_000

M = TypeVar("M", bound=BaseModel)
Key = tuple[str, ...]


def parse_settings(data: bytes, model: type[M], name: str) -> M:
    """Read the settings, or raise InputError with a message that calls the file `name`."""
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} has more than {MAX_BYTES:,} bytes.")
    try:
        text = data.decode(json.detect_encoding(data))
        # Text copied from a web page brings no-break spaces, which look right and are not TOML.
        tables = tomllib.loads(text.replace("\N{NO-BREAK SPACE}", " "))
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8. Save it again in that encoding.") from None
    except ValueError as error:
        raise InputError(f"{name} is not valid TOML: {error}") from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply.") from None
    try:
        return model.model_validate(tables)
    except ValidationError as error:
        unknown = [fault for fault in error.errors() if fault["type"] == "extra_forbidden"]
        key = tuple(map(str, (unknown or error.errors())[0]["loc"]))
        cause = _describe_unknown(key, model) if unknown else describe_invalid(error)
        raise InputError(f"{name}: {cause}") from None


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
    """List every valid key. A table that the user names is named after the key in question."""
    if get_origin(kind) is dict:
        is_inside = len(asked) > len(table) and asked[: len(table)] == table
        name = asked[len(table)] if is_inside else "NAME"
        yield from _keys(get_args(kind)[1], (*table, name), asked)
    elif isinstance(kind, type) and issubclass(kind, BaseModel):
        for name, field in kind.model_fields.items():
            yield (*table, name)
            yield from _keys(field.annotation, (*table, name), asked)
