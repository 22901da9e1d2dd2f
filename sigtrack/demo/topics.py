"""Invent the titles and changed files of ordinary work."""

import tomllib
from importlib.resources import files
from pathlib import PurePosixPath
from random import Random

from sigtrack.demo.owners import e2e_folder
from sigtrack.demo.people import Team
from sigtrack.demo.pulls import Patch

TEST_KINDS = ("flake", "failing-test")

_TOPICS = tomllib.loads(files(__package__).joinpath("topics.toml").read_text(encoding="utf-8"))
_KIND_WEIGHTS = {"bug": 44, "cleanup": 24, "feature": 15, "flake": 12, "failing-test": 5}
_TRIES_FOR_A_NEW_TITLE = 20


class Topics:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._used: set[str] = set()

    def kind(self) -> str:
        return self._random.choices(list(_KIND_WEIGHTS), list(_KIND_WEIGHTS.values()))[0]

    def issue_title(self, team: Team, kind: str) -> str:
        title, _ = self._invent(team, _TOPICS["issues"][kind])
        return title

    def change(self, team: Team, kind: str) -> Patch:
        title, source = self._invent(team, _TOPICS["pull_requests"][kind])
        unit_test = str(source.with_stem(f"{source.stem}_test"))
        e2e_test = f"{e2e_folder(team)}/{source.parent.name}_test.go"
        paths: tuple[str, ...] = (str(source), unit_test)
        if kind in TEST_KINDS:
            paths = (unit_test if "Test" in title else e2e_test,)
        elif kind == "feature":
            paths += (e2e_test,)
        note = f"{_capitalized(title.rpartition(': ')[2])}." if kind in ("bug", "feature") else ""
        lines = 2 + int(self._random.lognormvariate(3.2, 1.1)) * len(paths)
        return Patch(title, kind, paths, lines, note, description=f"/kind {kind}")

    def _invent(self, team: Team, patterns: list[str]) -> tuple[str, PurePosixPath]:
        """Return a title, and the source file that it is about."""
        choice, sig = self._random.choice, _TOPICS[team.sig]
        for _ in range(_TRIES_FOR_A_NEW_TITLE):
            component, pattern = choice(sig["components"]), choice(patterns)
            source, function = PurePosixPath(component["file"]), choice(component["functions"])
            title = pattern.format(
                **component,
                scope=source.parent.name,
                function=function,
                test=f"Test{_capitalized(function)}",
                fault=choice(component["faults"]),
                circumstance=choice(sig["circumstances"]),
                job=choice(sig["jobs"]),
            )
            if title not in self._used:
                break
        self._used.add(title)
        return (title if ": " in title else _capitalized(title)), source


def _capitalized(text: str) -> str:
    """Unlike str.capitalize, this leaves the other letters alone."""
    return text[0].upper() + text[1:]
