"""Keep each issue's terms and title, and find earlier issues by them.

An issue's rows follow from that issue alone. So the order of loading cannot matter, and to edit,
hide or forget one issue leaves nothing of it in the rows of another.
"""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from heapq import nlargest
from itertools import groupby

from django.db.models import Count, OuterRef, Q, Subquery, Value

from sigtrack.domain.history.replay import ItemAsOf, Span
from sigtrack.domain.items import Item, Ref
from sigtrack.domain.triage.similarity import query_weights, score, term_weights, title_forms
from sigtrack.store import models
from sigtrack.store.items.by_ref import among

_EVERY_ISSUE = ""  # a term that all have, by which they are counted
_LATEST_ISSUES = 10_000  # that are compared, so that a longer history costs no more
_LATEST_TITLES = 10  # of one issue, since each needs all its terms again


def term_rows(item_id: int, issue: Item, spans: Sequence[Span]) -> Iterator[dict[str, object]]:
    for title, row in _titles(item_id, issue, spans):
        for term, weight in (term_weights(title, issue.body) | {_EVERY_ISSUE: 0}).items():
            yield row | {"term": term, "weight": weight}


def form_rows(item_id: int, issue: Item, spans: Sequence[Span]) -> Iterator[dict[str, object]]:
    for title, row in _titles(item_id, issue, spans):
        for form, is_whole in title_forms(title).items():
            digest = hashlib.sha256(f"{issue.repo} {form}".encode()).digest()[:8]
            yield row | {"digest": int.from_bytes(digest, signed=True), "is_whole": is_whole}


def originals(refs: Collection[Ref], as_of: datetime) -> dict[Ref, Ref]:
    """Map each issue that may repeat an earlier one to the latest such, in one query."""

    def latest(*, is_whole: bool) -> Subquery:
        # Given a bare boolean, Django writes a test that SQLite cannot look up in the index.
        same = forms.filter(digest=OuterRef("digest"), is_whole=Value(is_whole))
        earlier = same.filter(_before(OuterRef("opened"), OuterRef("number")))
        return Subquery(earlier.order_by("-opened", "-number").values("number")[:1])

    forms = models.TitleForm.objects.filter(_in_force(as_of))
    rows = forms.filter(item__each_of=models.Item.objects.filter(among(refs)).values("pk"))
    found: dict[Ref, Ref] = {}
    for repo, number, is_whole, as_whole, as_part in rows.values_list(
        "item__repo", "number", "is_whole", latest(is_whole=True), latest(is_whole=False)
    ):
        for other in filter(None, (as_whole, is_whole and as_part)):
            ref, original = Ref(repo, number), Ref(repo, other)
            found[ref] = max(original, found.get(ref, original))
    return found


def nearest(
    title: str, body: str, as_of: datetime, most: int, before: ItemAsOf | None = None
) -> list[Ref]:
    """Return the issues that are most like the text, the likeliest first."""
    until = _seconds(before.created_at if before else as_of)
    rows = models.IssueTerm.objects.filter(_in_force(as_of))
    rows = rows.filter(_before(until, before.ref.number) if before else Q(opened__lte=until))
    openings = rows.filter(term=_EVERY_ISSUE).order_by("-opened").values_list("opened", flat=True)
    if oldest := list(openings[_LATEST_ISSUES - 1 : _LATEST_ISSUES]):
        rows = rows.filter(opened__gte=oldest[0])

    weights = term_weights(title, body)
    counted = rows.filter(term__in=[*weights, _EVERY_ISSUE]).values_list("term")
    counts = dict(counted.annotate(issues=Count("*")))
    asked = query_weights(weights, counts, counts.get(_EVERY_ISSUE, 0))
    products = Counter[tuple[int, int]]()
    matches = rows.filter(term__in=asked).values_list("item", "opened", "term", "weight")
    for item_id, opened, term, weight in matches:
        products[item_id, opened] += weight * asked[term]

    scores = {pk: score(product, until - opened) for (pk, opened), product in products.items()}
    # Ties go by reference, because primary keys depend on the order of loading.
    least = min(nlargest(most, scores.values()), default=0)
    best = models.Item.objects.filter(id__among=[pk for pk, x in scores.items() if 0 < x >= least])
    ranked = [(scores[x.pk], Ref(x.repo, x.number)) for x in best.only("repo", "number")]
    return [ref for _, ref in nlargest(most, ranked)]


def _titles(
    item_id: int, issue: Item, spans: Sequence[Span]
) -> Iterator[tuple[str, dict[str, object]]]:
    of_issue = {"item_id": item_id, "number": issue.number, "opened": _seconds(issue.created_at)}
    runs = [(title, list(run)) for title, run in groupby(spans, lambda x: x.snapshot.title)]
    for title, run in runs[-_LATEST_TITLES:]:
        yield title, {**of_issue, "start": _seconds(run[0].start), "end": _seconds(run[-1].end)}


def _in_force(as_of: datetime) -> Q:
    return Q(start__lte=_seconds(as_of), end__gt=_seconds(as_of))


def _before(opened: int | OuterRef, number: int | OuterRef) -> Q:
    return Q(opened__lte=opened) & (Q(opened__lt=opened) | Q(number__lt=number))


def _seconds(moment: datetime) -> int:
    return int(moment.timestamp())
