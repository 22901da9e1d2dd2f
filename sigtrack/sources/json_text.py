"""JSON whose strings every database will take."""

import json
import re
from typing import Any

_SUSPECT_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def load_json(text: str) -> Any:
    """Like `json.loads`, without the NULs and lone surrogates that PostgreSQL refuses."""
    try:
        value = json.loads(text)
        return _cleaned(value) if _SUSPECT_ESCAPE.search(text) else value
    except RecursionError:
        raise ValueError("nested too deeply") from None


def _cleaned(value: Any) -> Any:
    match value:
        case str():
            return _LONE_SURROGATE.sub("\ufffd", value.replace("\0", ""))
        case list():
            return [_cleaned(entry) for entry in value]
        case dict():
            return {key: _cleaned(entry) for key, entry in value.items()}
    return value
