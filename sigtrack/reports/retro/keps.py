"""Make the retro's row for each KEP."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.history.replay import ItemHistory
from sigtrack.domain.items import EventType, Ref, Role
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.funnel import Exit, Figure, exit_of, figures_of, reach
from sigtrack.domain.retro.history import JudgedAttempt
from sigtrack.domain.retro.pulls import Course, course
from sigtrack.domain.times import BEGINNING, format_day
from sigtrack.reports.reviews.api_review import api_reviews
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import UNKNOWN, Cell, Column, Link, Medium, kep_link, known, listed
from sigtrack.store.items.by_ref import timelines, with_histories

_TELL_OF_A_REMOVAL = (
    EventType.COMMENTED,
    EventType.DEMILESTONED,
    EventType.LABELED,
    EventType.UNLABELED,
)


@dataclass(frozen=True)
class OutcomeRow:
    number: int
    title: str
    folder: str | None  # only if another KEP has the same number
    sig: str | None
    release: Release
    stage: Stage | None
    assignees: tuple[str, ...]
    outcome: Outcome
    evidence: tuple[Evidence, ...]
    despite: tuple[Evidence, ...]  # what says otherwise
    tracked: bool | None
    at_code_freeze: bool | None
    exit: Exit | None  # set only if it missed
    landed_in: Release | None  # the later release in which that stage shipped
    # The earlier releases that the stage missed, since it last shipped.
    missed_before: tuple[Release, ...]
    figures: tuple[Figure, ...]  # the figures in which it counts
    pull_requests: tuple[Course, ...]


def evidence_text(evidence: Sequence[Evidence]) -> str:
    return "; ".join(f"{x.text} ({format_day(x.at)})" if x.at else x.text for x in evidence)


def first_source(evidence: Sequence[Evidence]) -> Cell:
    """Return a link to the weightiest fact that has one, since a cell can hold only one."""
    return next((Link("Source", fact.url) for fact in evidence if fact.url), None)


def _left(row: OutcomeRow) -> Cell:
    return row.exit.at.date() if row.exit and row.exit.at else UNKNOWN


_MISS_COLUMNS: tuple[Column[OutcomeRow], ...] = (
    Column("What happened", lambda row: row.exit.label if row.exit else None, Medium.PAGE),
    Column("Left", _left, Medium.EXPORT),
    Column("How", lambda row: row.exit.label if row.exit else None, Medium.EXPORT),
    Column("By", lambda row: row.exit.login if row.exit else None, Medium.EXPORT),
    Column("Landed in", lambda row: str(row.landed_in or "none known"), Medium.EXPORT),
)


def outcome_columns(figure: Figure, *, with_sig: bool) -> list[Column[OutcomeRow]]:
    """Return the columns of a figure's list. One that mixes outcomes names each KEP's."""
    is_mixed, is_missed = figure not in map(Figure, Outcome), figure is Figure.MISSED
    columns: list[Column[OutcomeRow] | None] = [
        Column("KEP", lambda row: kep_link(row.number), Medium.PAGE),
        Column("Title", lambda row: row.title, Medium.PAGE),
        Column("Number", lambda row: kep_link(row.number), Medium.EXPORT),
        Column("Name", lambda row: row.title, Medium.EXPORT),
        Column("Stage", lambda row: known(row.stage), Medium.EXPORT),
        Column(
            "Assignee",
            lambda row: listed(row.assignees),
            Medium.EXPORT if is_mixed or is_missed else Medium.ANY,
        ),
        Column("SIG", lambda row: known(row.sig), Medium.EXPORT) if with_sig else None,
        Column("Outcome", lambda row: row.outcome.label) if is_mixed else None,
        *(_MISS_COLUMNS if is_missed else ()),
        Column("Evidence", lambda row: evidence_text(row.evidence)),
        Column("Despite", lambda row: evidence_text(row.despite), Medium.EXPORT),
        Column("Source", lambda row: first_source(row.evidence), Medium.EXPORT),
    ]
    return list(filter(None, columns))


def code_histories(found: Sequence[KepFacts], as_of: datetime) -> dict[Ref, ItemHistory]:
    links = [link for each in found for link in each.links if link.role is Role.CODE]
    return with_histories([link.item for link in links if link.item and link.implements], as_of)


def outcome_rows(
    judged: Sequence[JudgedAttempt],
    found: Sequence[KepFacts],
    past: Mapping[Ref, ItemHistory],
    scope: Scope,
) -> tuple[OutcomeRow, ...]:
    """`found` has the full facts of the same attempts, in the same order."""
    config, as_of = settings.SIGTRACK, scope.as_of
    missed = [each for each in judged if each.outcome is Outcome.MISSED]
    issues = [each.attempt.kep.issue.ref for each in missed if each.attempt.kep.issue]
    events = timelines(issues, _TELL_OF_A_REMOVAL, BEGINNING, as_of)
    files = {ref: changed for each in found for ref, changed in each.files.items()}
    api = api_reviews([history.item for history in past.values()], files, as_of, past)
    rows = []
    for each, facts in zip(judged, found, strict=True):
        attempt, kep, judgement = each.attempt, each.attempt.kep, each.judgement
        sig, got = next(iter(attempt.owners(as_of)), None), reach(facts, judgement)
        said = events.get(kep.issue.ref, []) if kep.issue else []
        assigned = sorted(kep.issue.spans[-1].snapshot.assignees) if kep.issue else []
        plan = attempt.proposal or kep.revision_near(as_of)
        rows.append(
            OutcomeRow(
                number=kep.number,
                title=kep.title,
                folder=kep.own_folder,
                sig=sig,
                release=attempt.release,
                stage=facts.stage,
                assignees=tuple(assigned or (plan.content.authors if plan else ())),
                outcome=judgement.outcome,
                evidence=judgement.evidence,
                despite=judgement.despite,
                tracked=got.tracked,
                at_code_freeze=got.at_code_freeze,
                exit=exit_of(
                    facts, judgement, said, scope.for_sig(sig).sig.leads, config.file.activity
                ),
                landed_in=each.landed_in,
                missed_before=each.missed_before,
                figures=figures_of(each),
                pull_requests=tuple(
                    course(past[ref], files[ref], api.get(ref), config.labels, config.file.activity)
                    for link in facts.links
                    if (ref := link.ref) in past and link.implements
                ),
            )
        )
    return tuple(rows)
