"""The names that the manual shows. `python -m tests.released.interface` records new ones."""

import os
import re
from collections import defaultdict
from pathlib import Path

import django
from django.core.management import BaseCommand, find_commands, load_command_class
from django.urls import URLResolver, get_resolver
from pydantic import TypeAdapter

from sigtrack import management
from sigtrack.config import VARIABLES, ConfigFile

RECORD = Path(__file__).with_name("interface.txt")

ROOT = Path(__file__).parents[2]
_ABOUT_THE_CODE = {"architecture.md", "contributing.md", "performance.md"}


def recorded():
    """Return pairs of a place and a name in it."""
    lines = (line.split(": ") for line in RECORD.read_text(encoding="utf-8").splitlines())
    return {(place, name) for place, names in lines for name in names.split()}


def current():
    from sigtrack.catalog import REPORTS  # needs Django to be set up

    found = {("variable", name) for name in VARIABLES}
    found |= {("route", f"/{route}") for route in _routes(get_resolver())}
    found |= set(_flags())
    found |= set(_keys("setting file", ConfigFile.model_json_schema()))
    for name, kind in REPORTS.items():
        found |= set(
            _keys(
                f"report {name}", TypeAdapter(kind.report_class).json_schema(mode="serialization")
            )
        )
    return found


def shown(names):
    """Return the names that the manual has as code. A key counts only if those above it do too."""
    pages = [x for x in (ROOT / "docs").glob("*.md") if x.name not in _ABOUT_THE_CODE]
    manual = "".join(x.read_text(encoding="utf-8") for x in (ROOT / "README.md", *pages))
    code = " ".join(re.findall(r"```.*?```|`[^`]*`", manual, re.DOTALL))
    words = {"*", *re.findall(r"[\w-]+", code)}

    def is_shown(place, name):
        if place == "route":
            return re.search(re.sub(r"<[^>]*>", r"[^/\\s]+", name) + r"(?![\w-])", code)
        return words.issuperset([name, *place.split(".")[1:]])

    return {pair for pair in names if is_shown(*pair)}


def _flags():
    djangos = _flags_of(BaseCommand()) - {"--help"}
    for name in find_commands(management.__path__[0]):
        ours = _flags_of(load_command_class("sigtrack", name)) - djangos
        yield from ((f"command {name}", flag) for flag in ours)


def _flags_of(command):
    return set(command.create_parser("sigtrack", "")._option_string_actions)


def _routes(resolver):
    for each in resolver.url_patterns:
        below = _routes(each) if isinstance(each, URLResolver) else [""]
        yield from (f"{each.pattern}{route}" for route in below)


def _keys(path, schema, definitions=None):
    """Name the keys by path and not by class, since a class may be renamed."""
    definitions = definitions or schema.get("$defs")
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    for key, inner in schema.get("properties", {}).items():
        yield path, key
        yield from _keys(f"{path}.{key}", inner, definitions)
    for inner in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), schema.get("items")):
        yield from _keys(path, inner, definitions) if inner else ()
    if isinstance(inner := schema.get("additionalProperties"), dict):
        yield from _keys(f"{path}.*", inner, definitions)


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    by_place = defaultdict(list)
    for place, name in sorted(recorded() | shown(current())):
        by_place[place].append(name)
    lines = (f"{place}: {' '.join(names)}\n" for place, names in by_place.items())
    RECORD.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
