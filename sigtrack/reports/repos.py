"""What triage looks up about one repository. Each lookup runs once for a report."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.functional import cached_property

from sigtrack.domain.reviews.owners import Owners
from sigtrack.domain.reviews.suggestions import LATELY, Experience
from sigtrack.store import repos
from sigtrack.store.files.owners import owners
from sigtrack.store.items import people


@dataclass(frozen=True)
class Repository:
    name: str
    as_of: datetime

    @cached_property
    def owners(self) -> Owners:
        return owners(self.name)

    @cached_property
    def uses_triage_labels(self) -> bool:
        return repos.uses_triage_labels(self.name)

    @cached_property
    def answered_by_owners(self) -> dict[int, datetime]:
        """When each issue was. An emeritus may well have been an owner then."""
        logins = self.owners.serving | self.owners.emeritus
        return people.first_answers(self.name, logins, self.as_of)

    @cached_property
    def experience(self) -> Experience:
        return Experience(people.reviews(self.name, self.as_of - LATELY, self.as_of), self.as_of)
