"""Say who owns which part of the code repository."""

from collections.abc import Iterator
from dataclasses import replace

import yaml

from sigtrack.demo.hub import CODE_REPO, SUBPROJECT_REPO
from sigtrack.demo.people import (
    API_APPROVERS,
    API_REVIEWERS,
    NETWORK,
    NODE,
    SIGS,
    STORAGE,
    THERMAL,
    Team,
)
from sigtrack.domain.items import RepoFile

CRI = "staging/src/k8s.io/cri-api"

_API_FOLDERS = ("api", "pkg/apis", "pkg/kubelet/apis/config", "staging/src/k8s.io/api")
_SIG_FOLDERS = {
    NODE: ("pkg/kubelet", "test/e2e_node", CRI),
    STORAGE: ("pkg/volume", "pkg/controller/volume", "test/e2e/storage"),
    NETWORK: ("pkg/proxy", "pkg/controller/endpointslice", "test/e2e/network"),
}


def is_labelled_as_api(path: str) -> bool:
    return any(path.startswith(f"{folder}/") for folder in _API_FOLDERS)


def is_api(path: str) -> bool:
    """The CRI is an API too, though no OWNERS file labels it as one."""
    return is_labelled_as_api(path) or path.endswith(".proto")


def e2e_folder(team: Team) -> str:
    return next(folder for folder in _SIG_FOLDERS[team] if folder.startswith("test/"))


def owners_files() -> Iterator[RepoFile]:
    aliases = {"api-approvers": API_APPROVERS, "api-reviewers": API_REVIEWERS}
    for team in SIGS:
        aliases[f"sig-{team.sig}-approvers"] = team.approvers
        aliases[f"sig-{team.sig}-reviewers"] = team.reviewers
    yield _file("OWNERS_ALIASES", aliases=aliases)
    yield _file("OWNERS", approvers=["ada_thornbury"], reviewers=["ada_thornbury"])
    yield _file("pkg/features/OWNERS", approvers=[f"sig-{team.sig}-approvers" for team in SIGS])
    subprojects = _file("OWNERS", approvers=THERMAL.approvers, reviewers=THERMAL.reviewers)
    yield replace(subprojects, repo=SUBPROJECT_REPO)
    for folder in _API_FOLDERS:
        yield _file(
            f"{folder}/OWNERS",
            options={"no_parent_owners": True},
            filters={
                ".*": {"approvers": ["api-approvers"], "reviewers": ["api-reviewers"]},
                r"\.go$": {"labels": ["kind/api-change"]},
            },
        )
    for team, folders in _SIG_FOLDERS.items():
        for folder in folders:
            yield _file(
                f"{folder}/OWNERS",
                approvers=[f"sig-{team.sig}-approvers"],
                reviewers=[f"sig-{team.sig}-reviewers"],
                emeritus_approvers=list(team.emeritus),
                labels=[f"sig/{team.sig}"],
            )


def _file(path: str, **content: object) -> RepoFile:
    return RepoFile(CODE_REPO, path, yaml.safe_dump(content, sort_keys=False))
