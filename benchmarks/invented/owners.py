"""The code repository's OWNERS files. One folder holds the API."""

from collections.abc import Iterator
from random import Random

import yaml

from benchmarks.invented import world
from sigtrack.domain.items import RepoFile


def owners_files(random: Random) -> Iterator[RepoFile]:
    teams = ["api", *(f"sig-{sig}" for sig in world.SIGS)]
    aliases = {
        f"{team}-{role}": sorted({world.someone(random) for _ in range(size)})
        for team in teams
        for role, size in (("approvers", 6), ("reviewers", 20))
    }
    yield _file("OWNERS_ALIASES", aliases=aliases)
    yield _file("OWNERS", approvers=[world.someone(random)])
    for folder, team in zip([world.API_FOLDER, *world.WORDS], teams, strict=False):
        yield _file(
            f"pkg/{folder}/OWNERS",
            options={"no_parent_owners": team == "api"},
            approvers=[f"{team}-approvers"],
            reviewers=[f"{team}-reviewers"],
        )


def _file(path: str, **content: object) -> RepoFile:
    return RepoFile(world.CODE_REPO, path, yaml.safe_dump(content))
