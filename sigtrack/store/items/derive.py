"""Write the tables that are derived from items."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import asdict, fields
from datetime import datetime
from itertools import groupby

from django.conf import settings
from django.db.models import Model

from sigtrack.domain.ci.issues import mentions_of
from sigtrack.domain.forecast.cases import runs_of
from sigtrack.domain.history.activity import Moments, active_moments, participants, presences_of
from sigtrack.domain.history.replay import History, Span, replay
from sigtrack.domain.items import EventType, Item, ItemType, State
from sigtrack.domain.keps.citations import keps_in_title
from sigtrack.domain.keps.links import Claim, claims_of
from sigtrack.domain.keps.tracking_body import remarks, said_when
from sigtrack.domain.retro.pace import are_steps_known, marks_of
from sigtrack.domain.reviews.suggestions import folders_of
from sigtrack.domain.rules import Spelling
from sigtrack.domain.sigs import ALL_SIGS, groups_of
from sigtrack.domain.subprojects.keps import own_claims_of
from sigtrack.domain.subprojects.plans import issues_cited
from sigtrack.domain.subprojects.renames import with_later_titles
from sigtrack.domain.times import FOREVER
from sigtrack.domain.triage.lanes import Lane, lane_of
from sigtrack.domain.words import searchable
from sigtrack.store import models
from sigtrack.store.cache import Version, writing
from sigtrack.store.fields import join_tags
from sigtrack.store.items import backports, similar, visibility
from sigtrack.store.items.bins import bin_of
from sigtrack.store.items.bulk import insert
from sigtrack.store.items.spans import ITEM_COLUMNS

Row = dict[str, object]

# Raise this when any rule that `derive` applies changes, a lane's included.
DERIVATION_VERSION = 12

TABLES = (
    models.Pace,
    models.MergeCase,
    models.KepLink,
    models.TrackingRemark,
    models.Span,
    models.Presence,
    models.Participant,
    models.FailureIssue,
    models.SearchText,
    models.IssueTerm,
    models.TitleForm,
    models.Citation,
    models.KepCitation,
    models.Pick,
    models.PickRequest,
)
_RENAMES_SEARCHED = 10  # each repeats the description's words
_SPANS_HELD = 5_000  # before they are written, so that a batch of long timelines stays small


def rules_digest() -> str:
    """Return a digest of the rules. An item whose `derived_with` differs is derived again."""
    config = settings.SIGTRACK
    rules = (
        DERIVATION_VERSION,
        config.labels.model_dump_json(),
        config.file.activity.robots,
        config.kubernetes.roles,
        config.kubernetes.repos,
    )
    return hashlib.sha256(repr(rules).encode()).hexdigest()[:16]


@writing(Version.DATA)
def derive(items: Mapping[int, Item]) -> None:
    """Replace the derived rows of the items, which are given by primary key."""
    config, hidden = settings.SIGTRACK, visibility.hidden()
    models.Item.objects.filter(pk__in=list(items)).update(derived_with=rules_digest())
    for table in TABLES:
        table.objects.filter(item__in=list(items)).delete()
    rows: dict[type[Model], list[Row]] = {table: [] for table in TABLES}
    spelling, activity = Spelling(config.labels), config.file.activity
    for item_id, given in items.items():
        # What GitHub no longer has, a fresh sync would never show.
        if given.gone_at or given.repo in hidden:
            continue
        shares_keps = given.repo in config.kubernetes.repos
        item = spelling.item(given) if shares_keps else with_later_titles(spelling.item(given))
        history = replay(item, config.labels, activity)
        moments = active_moments(item, history.spans, activity)
        rows[models.Span] += _span_rows(item_id, item, history, moments)
        is_dated = not history.estimated or are_steps_known(
            history.spans, item.events, config.labels
        )
        if item.type is ItemType.PR and is_dated:
            rows[models.Pace] += _pace_rows(item_id, item, history)
        rows[models.MergeCase] += _case_rows(item_id, item, history, moments)
        rows[models.Pick] += backports.pick_rows(item_id, item, history)
        rows[models.PickRequest] += backports.request_rows(item_id, item)
        claims = claims_of(item, history.spans, config.kubernetes.roles, shares_keps=shares_keps)
        rows[models.KepLink] += (_link_row(item_id, claim) for claim in claims)
        if item.type is ItemType.PR and not shares_keps:
            rows[models.Citation] += _citation_rows(item_id, item)
            rows[models.KepCitation] += _kep_citation_rows(item_id, item, history)
        if item.type is ItemType.ISSUE and item.repo == config.enhancements_repo:
            rows[models.TrackingRemark] += _remark_rows(item_id, item)
        if item.type is ItemType.ISSUE:
            rows[models.IssueTerm] += similar.term_rows(item_id, item, history.spans)
            rows[models.TitleForm] += similar.form_rows(item_id, item, history.spans)
        rows[models.Presence] += _presence_rows(item_id, item, history, moments)
        rows[models.Participant] += _participant_rows(item_id, item)
        rows[models.FailureIssue] += _failure_rows(item_id, item)
        rows[models.SearchText] += _search_rows(item_id, item, history)
        if len(rows[models.Span]) > _SPANS_HELD:
            insert(models.Span, rows[models.Span])
            rows[models.Span] = []
    for table in TABLES:
        insert(table, rows[table])


def _presence_rows(item_id: int, item: Item, history: History, moments: Moments) -> Iterator[Row]:
    of_item = {"item_id": item_id, "repo": item.repo, "number": item.number, "type": item.type}
    for sig, start, end in presences_of(history.spans, moments.anyone + moments.mentioned):
        yield of_item | {"sig": sig, "bin": bin_of(start, end), "start": start, "end": end}


def _case_rows(item_id: int, item: Item, history: History, moments: Moments) -> Iterator[Row]:
    # With no timeline, it would seem to have been silent all along.
    if item.type is ItemType.PR and (item.events or not history.estimated):
        for run in runs_of(item, history.spans, moments, settings.SIGTRACK.labels):
            yield {"item_id": item_id, "repo": item.repo, **run._asdict()}


def _citation_rows(item_id: int, pull: Item) -> Iterator[Row]:
    of_item = {"item_id": item_id, "repo": pull.repo, "pull_request": pull.number}
    # A subproject's KEP has the number of its issue.
    titled = dict.fromkeys(keps_in_title(pull.title), False)
    for number, fixes in (titled | issues_cited(pull.body, pull.repo)).items():
        yield of_item | {"cited": number, "fixes": fixes}


def _kep_citation_rows(item_id: int, pull: Item, history: History) -> Iterator[Row]:
    of_item = {"item_id": item_id, "repo": pull.repo, "pull_request": pull.number}
    for claim in own_claims_of(pull, history.spans):
        yield of_item | {"kep": claim.kep, "basis": claim.basis, "since": claim.since}


def _failure_rows(item_id: int, item: Item) -> Iterator[Row]:
    if item.type is ItemType.ISSUE and (said := mentions_of(item, settings.SIGTRACK.labels)):
        end = FOREVER if item.state is State.OPEN else item.closed_at or item.updated_at
        of_item = {"item_id": item_id, "repo": item.repo, "number": item.number}
        yield of_item | {"start": item.created_at, "end": end, "mentions": asdict(said)}


def _search_rows(item_id: int, item: Item, history: History) -> Iterator[Row]:
    titled = [next(run) for _, run in groupby(history.spans, key=lambda span: span.snapshot.title)]
    del titled[1:-_RENAMES_SEARCHED]
    for span in titled:
        title, body = searchable(span.snapshot.title, item.body)
        yield {
            "item_id": item_id,
            "repo": item.repo,
            "number": item.number,
            "is_issue": item.type is ItemType.ISSUE,
            "is_open": item.state is State.OPEN,
            "created_at": span.start,
            "title": title,
            "body": body,
        }


def _participant_rows(item_id: int, item: Item) -> Iterator[Row]:
    of_item = {"item_id": item_id, "repo": item.repo, "type": item.type}
    folders = folders_of(item.files)
    for each in participants(item, settings.SIGTRACK.file.activity):
        yield of_item | {
            "key": each.login.lower(),
            "login": each.login,
            "since": each.since,
            "responded_at": each.responded_at,
            "folders": folders if each.responded_at else (),
        }


def _span_rows(item_id: int, item: Item, history: History, moments: Moments) -> Iterator[Row]:
    def lane(span: Span) -> Lane | None:
        is_open = span.snapshot.state is State.OPEN
        return lane_of(item.type, span.snapshot, settings.SIGTRACK.labels) if is_open else None

    of_item = {name: getattr(item, name) for name in ITEM_COLUMNS}
    asked = (event.subject for event in item.events if event.type is EventType.REVIEW_REQUESTED)
    ever_involved = {item.author, *asked}
    for in_lane, run in groupby(history.spans, key=lane):
        spans = list(run)
        for span in spans:
            row = _span_row(item_id, span, history.estimated, in_lane, spans[0].start)
            now = span.snapshot
            people = (*ever_involved, *now.assignees, *now.reviewers, *now.answered)
            people += tuple(ask.login for ask in now.asks)
            involved = {login.lower() for login in people if login}
            if item.tide and span.end != FOREVER:  # Tide's verdict is on the item as it is now
                row |= {"tide": None, "checks": None, "failing_jobs": ()}
            yield of_item | row | {"involved": involved} | _activity(moments.during(span))


def _activity(moments: Moments) -> Row:
    return {
        "anyone_active": moments.anyone,
        "author_active": moments.author,
        "others_active": moments.others,
        "mentioned": moments.mentioned,
        "responsible_active": moments.responsible,
    }


def _span_row(
    item_id: int, span: Span, estimated: bool, lane: Lane | None, lane_since: datetime
) -> Row:
    snapshot = span.snapshot
    return {field.name: getattr(snapshot, field.name) for field in fields(snapshot)} | {
        "item_id": item_id,
        "start": span.start,
        "end": span.end,
        "estimated": estimated,
        "lane": lane,
        "lane_since": lane_since,
        "sigs": join_tags(groups_of(snapshot.labels)),
    }


def _link_row(item_id: int, claim: Claim) -> Row:
    return {
        "item_id": item_id,
        "kep": claim.kep,
        "repo": claim.ref.repo,
        "number": claim.ref.number,
        "basis": claim.basis,
        "since": claim.since,
        "until": claim.until,
        "stage": claim.stage,
        "release": str(claim.release) if claim.release else None,
    }


def _remark_rows(item_id: int, issue: Item) -> Iterator[Row]:
    for remark, since, until in said_when(issue, remarks):
        when = {"since": since, "until": until, "release": remark.release and str(remark.release)}
        yield {"item_id": item_id, **asdict(remark), **when}


def _pace_rows(item_id: int, item: Item, history: History) -> Iterator[Row]:
    marks = asdict(marks_of(history.spans, settings.SIGTRACK.labels))
    labelled = {
        sig: span.start
        for span in reversed(history.spans)
        for sig in (ALL_SIGS, *groups_of(span.snapshot.labels))
    }
    for sig, at in labelled.items():
        yield {"item_id": item_id, "sig": sig, "repo": item.repo, "labelled_at": at, **marks}
