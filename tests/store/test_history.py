"""The indexed queries give what replaying every item does."""

from hypothesis import strategies as st

from sigtrack.domain.history.replay import replay, snapshot_at
from sigtrack.domain.items import ItemType, State
from sigtrack.domain.sigs import has_label_of
from sigtrack.store.items import by_sig
from sigtrack.store.items.selection import Selection
from tests.invented import as_item
from tests.sampling import for_all
from tests.sync.polling import load, rolled_back
from tests.sync.strategies import moments, projects, records


def standing(items, moment):
    found = ((item, snapshot_at(replay(item).spans, moment)) for item in items)
    return [(item, then) for item, then in found if then]


def refs(items):
    return [item.ref for item in items]


@for_all(
    projects(), moments, moments, st.sampled_from(["node", "storage", "all"]), everyday=12, slow=60
)
def test_each_query_agrees_with_a_replay(db, stories, one, other, sig):
    since, as_of = sorted((one, other))
    items, selection = [as_item(record) for record in records(stories)], Selection(sig)

    def ours(moment, holds):
        return [
            item.ref
            for item, then in standing(items, moment)
            if has_label_of(sig, then.labels) and holds(item, then)
        ]

    def is_open_pull(item, then):
        return item.type is ItemType.PR and then.state is State.OPEN

    def is_closed_but_active(item, then):
        activity = (item.created_at, *(event.at for event in item.events))
        is_closed_pull = item.type is ItemType.PR and then.state is not State.OPEN
        return is_closed_pull and any(since < at <= as_of for at in activity)

    with rolled_back():
        load(records(stories))
        assert refs(by_sig.open_items(selection, as_of)) == ours(
            as_of, lambda _, then: then.state is State.OPEN
        )
        assert refs(by_sig.opened_between(selection, since, as_of)) == ours(
            as_of, lambda item, _: item.created_at > since
        )
        assert refs(by_sig.closed_between(selection, since, as_of)) == ours(
            as_of, lambda _, then: then.closed_at and then.closed_at > since
        )
        assert refs(by_sig.closed_but_active(selection, since, as_of)) == ours(
            as_of, is_closed_but_active
        )
        assert by_sig.open_pull_counts(selection, [since, as_of]) == [
            len(ours(moment, is_open_pull)) for moment in (since, as_of)
        ]
        before = by_sig.pulls_open_at(selection, since, as_of)

    assert sorted(ref for ref in before if before[ref]) == ours(since, is_open_pull)
    open_then = {item.ref for item, then in standing(items, since) if is_open_pull(item, then)}
    assert open_then >= before.keys() >= open_then & set(ours(as_of, is_open_pull))
