"""Judge whether an item of a subproject's plan shipped; see docs/subprojects.md."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import State
from sigtrack.domain.keps.outcomes import Judgement, Outcome
from sigtrack.domain.releases import Release
from sigtrack.domain.rules import Labels

# People close what a release finished in the days after it.
TIDYING = timedelta(weeks=1)

_STILL_OPEN = Evidence("It was still open at the release")


class Work(NamedTuple):
    """This is a pull request whose description cites a planned issue, or whose merge closed it."""

    pull: ItemAsOf
    fixes: bool
    is_code: bool  # or else it changes only documents, such as a KEP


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
        held = [x for x in work if self.holds(x.pull) and (is_old or self._is_new(x.pull))]
        is_pending = partial(_is_pending, out_at=self.out_at, is_closed=closed_at is not None)
        late = [x for x in work if self.lacks(x.pull) and is_pending(x.pull)]
        if any(x.is_code for x in held):  # its documents then decide nothing
            held, late = ([x for x in each if x.is_code] for each in (held, late))
        return self._of_issue(closed_at, held[::-1], late)

    def _of_issue(
        self, closed_at: datetime | None, held: list[Work], late: list[Work]
    ) -> Judgement:
        assert self.out_at
        state = Evidence("It was closed", at=closed_at) if closed_at else _STILL_OPEN
        code, fixing = [x for x in held if x.is_code], [x for x in held if x.fixes]
        if awaited := [x for x in late if x.fixes]:
            return Judgement(Outcome.MISSED, self._cite(*awaited, *code))
        # A feature's issue often stays open for its next stage.
        if fixing and (closed_at or code):
            return Judgement(Outcome.SHIPPED, (*self._cite(*fixing), *[state] * (not closed_at)))
        if closed_at and held and (closed_at <= self.out_at or not late):
            return Judgement(Outcome.SHIPPED, (state, *self._cite(*held)))
        if closed_at and closed_at <= self.out_at:
            lacking = f"No pull request in {self.tag} cites it" if self.tag else "No tag was read"
            return Judgement(Outcome.UNKNOWN, (Evidence(lacking), state))
        if features := [x for x in code if self.labels.feature in x.pull.snapshot.labels]:
            partly = Evidence("Part of it shipped, but it was still open at the release")
            return Judgement(Outcome.UNKNOWN, (partly, *self._cite(*features)))
        return Judgement(Outcome.MISSED, (_STILL_OPEN, *self._cite(*code)))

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
            return Judgement(Outcome.MISSED, (_STILL_OPEN,))
        if self.lacks(pull):
            return _because(Outcome.MISSED, f"It merged too late for {self.tag}", closed_at)
        lacking = f"no commit in {self.tag} has its number" if self.tag else "no tag has been read"
        return _because(Outcome.UNKNOWN, f"It merged in time, but {lacking}", closed_at)

    def _before_the_release(self, state: str, at: datetime | None) -> Judgement:
        if self.is_coming:
            return _because(Outcome.IN_PROGRESS, state, at)
        return _because(Outcome.UNKNOWN, f"{state}, but {self.release} has no tag or day")

    def _is_new(self, pull: ItemAsOf) -> bool:
        return self.released_in[pull.ref.number] == self.release

    def _cite(self, *work: Work) -> tuple[Evidence, ...]:
        def where(pull: ItemAsOf) -> str:
            if not self.holds(pull):
                return f"but was not in time for {self.tag or self.release}"
            earlier = self.released_in[pull.ref.number]
            return (
                f"and is in {self.tag}" if self._is_new(pull) else f"and was in {earlier} already"
            )

        return tuple(
            Evidence(
                f"#{pull.ref.number} {'fixes' if fixes else 'cites'} it, {where(pull)}",
                pull.ref.url,
            )
            for pull, fixes, _ in work
        )


def _is_pending(pull: ItemAsOf, *, out_at: datetime, is_closed: bool) -> bool:
    """Tell whether an issue waited for the pull request. One that was closed without it did not."""
    if pull.snapshot.state is State.MERGED:
        return True
    return pull.is_open and not is_closed and pull.created_at <= out_at


def _because(outcome: Outcome, text: str, at: datetime | None = None) -> Judgement:
    return Judgement(outcome, (Evidence(text, at=at),))
