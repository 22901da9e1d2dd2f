"""Find where the outcomes of a release differ from its announcement, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sigtrack.domain.evidence import Evidence, Revision
from sigtrack.domain.keps.feature_gates import Gate
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.keps.on_record import on_record
from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.keps.public_record import Announcement
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.history import JudgedAttempt, stages_reached
from sigtrack.reports.retro.keps import evidence_text, first_source
from sigtrack.reports.retro.outcomes import Histories
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Link, Medium, kep_link, listed
from sigtrack.store.keps import keps


@dataclass(frozen=True)
class Departure:
    number: int
    title: str
    folder: str | None  # only if another KEP has the same number
    release: Release
    announced: Stage | None  # None if the complete list of graduations lacks it
    announcement_url: str
    finding: str  # what the outcomes say instead
    evidence: tuple[Evidence, ...]

    @property
    def announced_as(self) -> str:
        return f"Lists it as {self.announced}" if self.announced else "Lacks it"


DEPARTURE_COLUMNS: tuple[Column[Departure], ...] = (
    Column("KEP", lambda row: kep_link(row.number)),
    Column("Title", lambda row: row.title),
    Column("Release", lambda row: str(row.release)),
    Column("The announcement", lambda row: Link(row.announced_as, row.announcement_url)),
    Column("This report", lambda row: row.finding),
    Column("Evidence", lambda row: evidence_text(row.evidence)),
    Column("Source", lambda row: first_source(row.evidence), Medium.EXPORT),
)


def departures(
    release: Release, shipped: Sequence[JudgedAttempt], histories: Histories, scope: Scope
) -> Iterator[Departure]:
    """Compare what the report lists as `shipped` in the release with its announcement."""
    if not (post := scope.releases.public_record.announcements.get(release)):
        return
    stages, day = post.content.stages, scope.releases.days.get(release, scope.as_of)
    for number, stage in stages.items():
        named = [kep for kep in histories.keps if number in kep.numbers]
        # Where folders share the number, it means the one that was in the release.
        tried = [kep for kep in named if any(x.release == release for x in histories.of(kep))]
        is_listed = any(x.stage is stage and number in x.attempt.kep.numbers for x in shipped)
        for kep in () if is_listed else (tried or named)[:1]:
            if scope.covers(kep.owners_at(day)):
                why = _instead(
                    histories.of(kep),
                    release,
                    stage,
                    on_record(kep, scope.releases.public_record).gates,
                )
                yield _departure(kep, post, stage, *why)
    for each in shipped if post.content.lists_every_stable else ():
        kep = each.attempt.kep
        if each.stage is Stage.STABLE and kep.numbers.isdisjoint(stages):
            others = scope.releases.public_record.announcements
            elsewhere = [
                Evidence(f"The announcement of {at} lists it as stable", others[at].url)
                for at, stage in on_record(kep, scope.releases.public_record).announced.items()
                if stage is Stage.STABLE
            ]
            facts = (*each.judgement.evidence, *elsewhere)
            yield _departure(kep, post, None, f"Stable in {release}", facts)


def announcement_gaps(releases: Sequence[Release], scope: Scope) -> Iterator[str]:
    """Say what could not be compared."""
    posts = scope.releases.public_record.announcements
    if unread := [release for release in releases if release not in posts]:
        yield f"No announcement of {listed(unread)} has been read."
    read = [posts[release].content for release in releases if release in posts]
    if partial := [post.release for post in read if not post.lists_every_stable]:
        yield f"No complete list of graduations was found for {listed(partial)}."
    for post in read:
        found = {n for kep in keps.keps(post.stages, scope.as_of) for n in kep.numbers}
        if strays := sorted(post.stages.keys() - found):
            yield (
                f"The announcement of {post.release} also lists {listed(strays)}, "
                "for which no KEP was found, so the SIG is unknown."
            )


def _instead(
    history: Sequence[JudgedAttempt], release: Release, announced: Stage, gates: Sequence[Gate]
) -> tuple[str, tuple[Evidence, ...]]:
    this = next((each for each in history if each.release == release), None)
    if this is None or this.attempt.stable_since:
        before = stages_reached(history, release + -1).get(announced)
        if before and before.outcome is Outcome.SHIPPED:
            facts = (
                replace(x, text=f"{before.release}: {x.text}") for x in before.judgement.evidence
            )
            return f"Already {announced} in {before.release}", tuple(facts)
        return f"No graduation in {release}", tuple(
            Evidence(f"The gate {gate.name} became {announced} in {at}", gate.url)
            for gate in gates
            if (at := gate.reached(announced))
        )
    landed = f", and landed in {this.landed_in}" if this.landed_in else ""
    finding = {
        Outcome.SHIPPED: f"Shipped as {this.stage or 'an unknown stage'}",
        Outcome.MISSED: f"Missed{landed}",
    }.get(this.outcome, this.outcome.label)
    return finding, this.judgement.evidence


def _departure(
    kep: Kep,
    post: Revision[Announcement],
    announced: Stage | None,
    finding: str,
    evidence: tuple[Evidence, ...],
) -> Departure:
    release = post.content.release
    return Departure(
        kep.number, kep.title, kep.own_folder, release, announced, post.url, finding, evidence
    )
