"""Read parts of a large JSON text, where parsing it whole could take 25 times its size.

A value is a view of the text's own bytes. Only what is asked for is parsed or checked, and each
function raises ValueError if that is not what it expects.
"""

import json
import re
from collections.abc import Iterator

from sigtrack.sources.json_text import REPLACEMENT, UNSTORABLE

NULL = memoryview(b"null")
MAX_LENGTH = 500  # of a string, in characters

_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_NEXT_MARK = re.compile(rb'(?:[^"\[\]{},:]++|%b)*+([\[\]{},:])' % _STRING)
_NEXT_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|%b)*+([\[\]{}])' % _STRING)
# A character takes up to four bytes, so this is enough to tell that a string is too long.
_STRING_START = re.compile(rb'\s*+("(?:[^"\\]|\\u....|\\.){0,%d})' % (4 * MAX_LENGTH + 4))
_NUMBER = re.compile(rb'\s*+"?([\d.eE+-]{1,40})"?\s*+')
_NOTHING = re.compile(rb'\s*+(?:null|"")\s*+')
_OPENING = re.compile(rb"\s*+([\[{])\s*+")


def members(value: memoryview) -> Iterator[tuple[str, memoryview]]:
    """Yield each key of an object, with its value."""
    parts = _parts(value, b"{")
    return ((text(key), member) for key, member in zip(parts, parts, strict=True))


def fields(value: memoryview, *names: str) -> dict[str, memoryview]:
    """Return those members of an object that have one of the names."""
    return {key: member for key, member in members(value) if key in names}


def elements(value: memoryview) -> Iterator[memoryview]:
    """Yield each value of an array. Null has none."""
    return iter(()) if _NOTHING.fullmatch(value) else _parts(value, b"[")


def text(value: memoryview) -> str:
    """Return a string, with U+FFFD for what is unstorable or past MAX_LENGTH. Null is empty."""
    if not (found := _STRING_START.match(value)):
        if _NOTHING.fullmatch(value):
            return ""
        raise ValueError("not a string")
    said = UNSTORABLE.sub(REPLACEMENT, json.loads(found[1].decode(errors="replace") + '"'))
    return said[: MAX_LENGTH - 1] + REPLACEMENT if len(said) > MAX_LENGTH else said


def number(value: memoryview) -> float:
    """Return a number, which may be in quotes. Null is zero."""
    if found := _NUMBER.fullmatch(value):
        return float(found[1])
    if _NOTHING.fullmatch(value):
        return 0
    raise ValueError("not a number")


def _parts(value: memoryview, bracket: bytes) -> Iterator[memoryview]:
    """Yield what lies between the commas and colons of an array or an object."""
    if not (opening := _OPENING.match(value)) or opening[1] != bracket:
        raise ValueError("not an array or an object")
    first = start = place = opening.end()
    depth = 0
    while found := (_NEXT_BRACKET if depth else _NEXT_MARK).match(value, place):
        mark, place = found[1], found.end()
        if mark in b"[{":
            depth += 1
        elif depth:
            depth -= 1
        else:
            if place - 1 > first:
                yield value[start : place - 1]
            if mark in b"]}":
                return
            start = place
    raise ValueError("cut off")
