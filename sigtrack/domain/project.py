"""A project is a set of repositories that share releases, KEPs and conventions."""

from dataclasses import dataclass
from typing import Self

from sigtrack.domain.items import Ref, Repos


@dataclass(frozen=True)
class Project:
    """Kubernetes is one project, and each subproject's repository is another."""

    roles: Repos
    repos: tuple[str, ...]  # all that go by its releases
    is_subproject: bool = False  # its own tags and milestones give its releases
    has_api_review: bool = False
    has_release_managers: bool = False  # who hold code in a freeze, and approve cherry-picks
    requires_triage_labels: bool = False  # or else each repository's habits tell

    @classmethod
    def of_one(cls, repo: str) -> Self:
        return cls(Repos(code=repo, enhancements=repo, website=repo), (repo,), True)

    @property
    def name(self) -> str:
        return self.roles.code.partition("/")[2]

    @property
    def side_repos(self) -> tuple[str, ...]:
        """Return those for KEPs and docs, which triage and the burndown leave out unless asked."""
        roles = self.roles
        return tuple(repo for repo in (roles.enhancements, roles.website) if repo != roles.code)

    @property
    def code_repos(self) -> tuple[str, ...]:
        return tuple(repo for repo in self.repos if repo not in self.side_repos)

    def kep(self, number: int) -> "KepId":
        return KepId(self, number)


@dataclass(frozen=True, slots=True)
class KepId:
    """Two projects can each have a KEP of one number. A number that is stored is Kubernetes'."""

    project: Project
    number: int

    @property
    def issue(self) -> Ref:
        """Return its tracking issue, whose number it bears."""
        return Ref(self.project.roles.enhancements, self.number)
