"""Judge whether an item of a subproject's plan shipped; see docs/subprojects.md."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import State
from sigtrack.domain.keps.outcomes import Judgement, Outcome
from sigtrack.domain.releases import Release
from sigtrack.domain.rules import Labels
from sigtrack.domain.wording import counted, first_few

# People close what a release finished in the days after it.
TIDYING = timedelta(weeks=1)


class Work(NamedTuple):
    """This is a pull request whose description cites a planned issue."""

    pull: ItemAsOf
    fixes: bool


@dataclass(frozen=True)
class Shipment:
    """A shipment is what a release's tag holds, as far as that is known."""

    release: Release
    began: datetime  # when the release before came out
    out_at: datetime | None  # None until it is out
    is_coming: bool  # it is known not to be out yet
    tag: str | None  # None if no tag was read
    released_in: Mapping[int, Release]  # the pull requests in this minor release or an earlier one
    left_for_later: Collection[int]  # the pull requests that git has only after this release
    labels: Labels

    def holds(self, pull: ItemAsOf) -> bool:
        return pull.ref.number in self.released_in

    def lacks(self, pull: ItemAsOf) -> bool:
        """A commit that was rebased in has no number, so git's silence alone proves nothing."""
        closed_at = pull.snapshot.closed_at
        is_after = bool(self.out_at and (closed_at is None or closed_at > self.out_at))
        return not self.holds(pull) and (is_after or pull.ref.number in self.left_for_later)

    def judge_unread(self, number: int) -> Judgement:
        """Judge an item of which nothing is stored. Git alone can still show a pull request."""
        if self.tag and number in self.released_in:
            return _because(Outcome.SHIPPED, f"Its commit is in {self.tag}")
        return _because(Outcome.UNKNOWN, "It has not been read from GitHub")

    def judge(self, item: ItemAsOf, work: Sequence[Work]) -> Judgement:
        """`item` is as it stood once the release had been tidied up, or else today."""
        if item.is_pull:
            return self._of_pull(item)
        closed_at = item.snapshot.closed_at
        if closed_at and self.labels.rotten in item.snapshot.labels:
            return _because(Outcome.MISSED, "It was closed as rotten", closed_at)
        if not self.out_at:
            return self._before_the_release("Closed" if closed_at else "Open", closed_at)
        # What an earlier release had did not finish an issue that stayed open, or was reopened.
        is_old = closed_at is not None and closed_at <= self.began
        merged = [x for x in work if x.pull.snapshot.state is State.MERGED]
        merged = [x for x in merged if is_old or not self.holds(x.pull) or self._is_new(x.pull)]
        fixing = [x.pull for x in merged if x.fixes]
        held = [x.pull for x in merged if self.holds(x.pull)]
        if self.tag and fixing and all(map(self.holds, fixing)) and closed_at:
            return Judgement(Outcome.SHIPPED, tuple(self._cite(x, "fixes it") for x in fixing))
        late = [x.pull for x in merged if self.lacks(x.pull)]
        late_fixes = [pull for pull in late if pull in fixing]
        if not closed_at or late_fixes or (closed_at > self.out_at and (late or not held)):
            return self._missed(item, held, late_fixes)
        if self.tag and held:
            citing = (self._cite(pull) for pull in reversed(held))
            return Judgement(Outcome.SHIPPED, (Evidence("It was closed", at=closed_at), *citing))
        lacking = f"no pull request in {self.tag} cites it" if self.tag else "no tag has been read"
        return _because(Outcome.UNKNOWN, f"It was closed, but {lacking}", closed_at)

    def _of_pull(self, pull: ItemAsOf) -> Judgement:
        state, closed_at = pull.snapshot.state, pull.snapshot.closed_at
        if self.holds(pull):
            first = self.released_in[pull.ref.number]
            where = self.tag if first == self.release else f"{first} already"
            if self.out_at:
                return _because(Outcome.SHIPPED, f"Its commit is in {where}")
        if state is State.CLOSED:
            return _because(Outcome.MISSED, "It was closed without merging", closed_at)
        if not self.out_at:
            return self._before_the_release("Merged" if closed_at else "Open", closed_at)
        if not closed_at or closed_at > self.out_at:
            return _because(Outcome.MISSED, "It was still open at the release")
        if self.lacks(pull):
            return _because(Outcome.MISSED, f"It merged too late for {self.tag}", closed_at)
        lacking = f"no commit in {self.tag} has its number" if self.tag else "no tag has been read"
        return _because(Outcome.UNKNOWN, f"It merged in time, but {lacking}", closed_at)

    def _before_the_release(self, state: str, at: datetime | None) -> Judgement:
        if self.is_coming:
            return _because(Outcome.IN_PROGRESS, state, at)
        return _because(Outcome.UNKNOWN, f"{state}, but {self.release} has no tag or day", at)

    def _missed(self, issue: ItemAsOf, held: list[ItemAsOf], late: list[ItemAsOf]) -> Judgement:
        closed_at = issue.snapshot.closed_at
        facts = [] if closed_at and late else [Evidence("It was still open at the release")]
        facts += (self._cite(pull, "fixes it") for pull in late)
        if ours := [f"#{x.ref.number}" for x in held if self._is_new(x)]:
            part = f"Part of it shipped, in {counted(len(ours), 'pull request')}"
            facts.append(Evidence(f"{part}: {first_few(ours, 3)}"))
        return Judgement(Outcome.MISSED, tuple(facts))

    def _is_new(self, pull: ItemAsOf) -> bool:
        return self.released_in[pull.ref.number] == self.release

    def _cite(self, pull: ItemAsOf, does: str = "cites it") -> Evidence:
        if not self.holds(pull):
            where = f"but came too late for {self.tag or self.release}"
        elif self._is_new(pull):
            where = f"and is in {self.tag}"
        else:
            where = f"and was in {self.released_in[pull.ref.number]} already"
        return Evidence(f"#{pull.ref.number} {does}, {where}", pull.ref.url)


def _because(outcome: Outcome, text: str, at: datetime | None = None) -> Judgement:
    return Judgement(outcome, (Evidence(text, at=at),))
