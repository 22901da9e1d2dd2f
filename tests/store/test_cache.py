"""However a table is written, what was cached of it is read again."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from sigtrack.store.cache import cached, memoizing
from sigtrack.store.models import Entry, RepoStatus
from tests.sync.polling import rolled_back

pytestmark = pytest.mark.django_db(transaction=True)

ROWS = RepoStatus.objects


@cached(RepoStatus)
def repos():
    return list(ROWS.order_by("repo").values_list("repo", flat=True))


def by_sql():
    with connection.cursor() as cursor:
        cursor.execute("UPDATE store_repostatus SET repo = 'b'")


def in_another_thread(work):
    def run():
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(run).result()


@pytest.mark.parametrize(
    ("write", "expected"),
    [
        (lambda: ROWS.create(repo="b"), ["a", "b"]),
        (lambda: ROWS.bulk_create([RepoStatus(repo="b")], ignore_conflicts=True), ["a", "b"]),
        (lambda: ROWS.update(repo="b"), ["b"]),
        (lambda: ROWS.all().delete(), []),
        (by_sql, ["b"]),
    ],
)
def test_any_write_of_any_connection_shows(write, expected):
    ROWS.create(repo="a")
    assert repos() == ["a"]
    in_another_thread(write)
    assert repos() == expected


def test_it_outlasts_writes_that_change_nothing_of_its_own(django_assert_num_queries):
    repos()
    Entry.objects.create(uid="x", at="2021-06-01T00:00Z")
    ROWS.filter(repo="absent").update(private=True)
    with django_assert_num_queries(1), memoizing():  # for the versions
        assert repos() == repos() == []


def test_nobody_else_sees_what_is_not_committed():
    with transaction.atomic():
        ROWS.create(repo="a")
        assert (repos(), in_another_thread(repos)) == (["a"], [])
    assert in_another_thread(repos) == ["a"]


def test_what_was_rolled_back_is_not_kept():
    with rolled_back():
        ROWS.create(repo="a")
        assert repos() == ["a"]
    assert repos() == []


def test_a_request_sees_its_own_write():
    with memoizing():
        assert repos() == []
        ROWS.create(repo="a")
        assert repos() == ["a"]
