"""Read JSON so that every database will take its strings."""

import json
import re
from typing import Any

REPLACEMENT = "\N{REPLACEMENT CHARACTER}"
UNSTORABLE = re.compile("[\0\ud800-\udfff]")

_SUSPECT_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")


def load_json(text: str) -> Any:
    """Parse JSON, without the NULs and lone surrogates that PostgreSQL refuses."""
    try:
        value = json.loads(text)
        return _cleaned(value) if _SUSPECT_ESCAPE.search(text) else value
    except RecursionError:
        raise ValueError("nested too deeply") from None


def _cleaned(value: Any) -> Any:
    match value:
        case str():
            return UNSTORABLE.sub(REPLACEMENT, value.replace("\0", ""))
        case list():
            return [_cleaned(entry) for entry in value]
        case dict():
            return {_cleaned(key): _cleaned(entry) for key, entry in value.items()}
    return value
