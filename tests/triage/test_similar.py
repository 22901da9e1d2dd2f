"""Similar issues, and the nearly sure cases that a triage row marks."""

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import strategies as st

from sigtrack.domain.items import Ref
from sigtrack.jobs.forgetting import forget
from sigtrack.reports.triage.similar import earlier_issues, similar_issues
from sigtrack.store import models
from sigtrack.store.items import similar
from sigtrack.store.items.by_ref import descriptions, items_as_of
from sigtrack.store.items.rebuild import ensure_derived, set_private
from sigtrack.store.items.save import save_items
from tests.invented import CODE, as_item, at, event, issue, pull
from tests.sampling import for_all

pytestmark = pytest.mark.django_db

NOW, OTHER = "2021-07-01", "example/vault"
TITLE = "[Flaky test] Warm pools should hand a spare sandbox to a new pod"


def save(*records):
    save_items([as_item(record) for record in records])


def like(text, moment=NOW):
    return [each.number for each in similar_issues(text, at(moment))]


def earlier(number, moment=NOW, repo=CODE):
    ref = Ref(repo, number)
    then = items_as_of([ref], at(moment)).get(ref)
    return earlier_issues(then, descriptions([ref])[ref], at(moment)) if then else ()


def repeated(number, moment=NOW):
    return [each.number for each in earlier(number, moment) if each.is_likely]


def renamed(moment, old, new):
    return event(moment, "renamed", **{"from": old, "to": new})


def test_only_the_later_issue_may_repeat_the_earlier(project, read):
    project.load(
        issue(1, "2021-06-01", title=TITLE),
        issue(2, "2021-06-20", title=f"{TITLE} #1"),
        issue(3, "2021-06-21", title=TITLE.replace("spare", "broken")),
        pull(4, "2021-05-20", title=TITLE),
    )
    with CaptureQueriesContext(connection) as queries:
        triage = read("/sig/node/triage/", as_of=NOW)
        page = read(f"/items/{CODE}/2/", as_of=NOW)
    assert triage.count("may repeat") == triage.count("may repeat #1") == 1
    assert f"Similar issues #1 {TITLE} Open Likely the original Timeline" in page
    assert "Similar issues" not in read(f"/items/{CODE}/1/", as_of=NOW)
    assert not [x for x in queries if x["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]


@pytest.mark.parametrize(
    ("one", "other", "is_repeat"),
    [
        (TITLE, "Flaky e2e: warm pool hands spare sandbox to new pod", True),
        (TITLE, f"Runtime suite: {TITLE}", True),
        ("Warm pools lose a sandbox", "Warm pools lose a sandb", True),
        (f"{TITLE} quickly", f"{TITLE} twice", False),
        (TITLE, TITLE.replace("should", "should not"), False),
        ("Move pools to sandboxes", "Move sandboxes to pools", False),
        ("Release the driver v0.1.1", "Release the driver v0.1.10", False),
        ("Warm pools, part 1", "Warm pools, part 2", False),
        ("Document warm sandbox pools", "Warm sandbox pools", False),
        ("E2E tests for warm sandbox pools", "Warm sandbox pools", False),
        ("Flaky test", "Flaky test", False),
    ],
)
def test_may_repeat_is_for_nearly_sure_cases(one, other, is_repeat):
    for first, second in ((one, other), (other, one)):
        models.Item.objects.all().delete()
        save(issue(1, "2021-06-01", title=first), issue(2, "2021-06-01", title=second))
        assert (repeated(1), repeated(2)) == ([], [1] * is_repeat)


def test_the_same_title_in_another_repository_is_only_similar():
    save(issue(1, "2021-06-01", title=TITLE, repo=OTHER), issue(2, "2021-06-02", title=TITLE))
    assert [(each.repo, each.is_likely) for each in earlier(2)] == [(OTHER, False)]


def test_any_number_of_rows_take_one_query(django_assert_num_queries):
    save(*(issue(n, "2021-06-01", title=TITLE) for n in range(1, 9)))
    with django_assert_num_queries(1):
        found = similar.originals([Ref(CODE, n) for n in range(1, 9)], at(NOW))
    assert found == {Ref(CODE, n + 1): Ref(CODE, n) for n in range(1, 8)}


def test_descriptions_count_and_the_recent_issue_comes_first():
    body = "The zombie reaper deadlocks on cgroup teardown."
    save(
        issue(1, "2021-06-01", title="Hang", body=body),
        issue(2, "2019-06-01", title="Freeze", body=body),
        issue(3, "2021-06-02", title="Typo", body=f"<!-- {body} -->\n### {body}"),
        issue(4, "2021-06-03", title="Stuck", body=body),
    )
    assert [each.number for each in earlier(4)] == [1, 2]
    assert like("zombie deadlock", "2020-01-01") == [2]
    assert like("") == like("\0 ' %s") == []


def test_only_the_latest_issues_are_compared(monkeypatch):
    monkeypatch.setattr(similar, "_LATEST_ISSUES", 2)
    save(*(issue(n, f"2021-06-0{n}", title=TITLE) for n in range(1, 5)))
    assert (like(TITLE), like(TITLE, "2021-06-02")) == ([4, 3], [2, 1])


def test_a_title_counts_only_while_the_issue_had_it():
    old = "Zombie reaper deadlocks"
    save(
        issue(1, "2021-06-01", renamed("2021-06-10", old, TITLE)),
        issue(2, "2021-06-02", title=TITLE),
    )
    assert (repeated(2, "2021-06-09"), repeated(2, "2021-06-10")) == ([], [1])
    assert (like(old, "2021-06-09"), like(old, "2021-06-10")) == ([1], [])
    assert like(TITLE, "2021-06-09") == [2]


def test_an_edited_description_replaces_the_old_one():
    save(first := issue(1, "2021-06-01", title="Hang", body="zombie"))
    save(first | {"body": "reaper", "updated_at": "2021-06-05T00:00:00Z"})
    assert (like("zombie"), like("reaper")) == ([], [1])


def test_nothing_stays_of_a_hidden_or_forgotten_repository():
    def held():
        return like(TITLE), models.IssueTerm.objects.exists(), models.TitleForm.objects.exists()

    save(issue(1, "2021-06-01", title=TITLE, repo=OTHER))
    set_private(OTHER, is_private=True)
    save(issue(2, "2021-06-02", title=TITLE, repo=OTHER))
    assert held() == ([], False, False)
    set_private(OTHER, is_private=False)
    assert held() == ([2, 1], True, True)
    forget(OTHER, at(NOW))
    assert held() == ([], False, False)


def test_issues_that_an_earlier_release_stored_are_filled_in():
    save(issue(1, "2021-06-01", title=TITLE), issue(2, "2021-06-02", title=TITLE))
    for table in (models.IssueTerm, models.TitleForm):
        table.objects.all().delete()
    models.Item.objects.update(derived_with="earlier")
    ensure_derived()
    assert (repeated(2), like(TITLE)) == ([1], [2, 1])


TITLES = st.sampled_from(["warm pool leaks", "warm pool leaks memory", "cold pool leaks", "memory"])
BODIES = st.sampled_from(["", "zombie", "zombie memory"])
ISSUES = st.tuples(st.sampled_from([CODE, OTHER]), st.integers(1, 3), TITLES, TITLES, BODIES)


@for_all(st.lists(ISSUES, min_size=4, max_size=6), st.data(), everyday=3, slow=12)
def test_the_order_and_batching_of_loading_change_nothing(issues, data):
    def answers(batches):
        with transaction.atomic():
            for batch in batches:
                save(*batch)
            found = [
                (similar_issues("warm pool", at(day)), earlier(x["number"], day, x["repo"]))
                for x in latest
                for day in ("2021-06-02", NOW)
            ]
            transaction.set_rollback(True)
        return found

    stale, latest = [], []
    for number, (repo, day, old, new, body) in enumerate(issues, 1):
        opened, edit = f"2021-06-0{day}", renamed("2021-06-10", old, new)
        stale.append(issue(number, opened, repo=repo, title=old, body="reaper"))
        latest.append(issue(number, opened, edit, repo=repo, body=body))
    copies, size = data.draw(st.permutations(stale + latest)), data.draw(st.integers(1, 5))
    assert answers(copies[n : n + size] for n in range(0, len(copies), size)) == answers([latest])
