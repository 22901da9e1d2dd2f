"""What is cached lasts until its version is raised, and no longer."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.conf import settings
from django.db import connection

from sigtrack.store import site
from sigtrack.store.cache import Version, atomic, cached, cached_each, key, memoizing, writing
from sigtrack.store.items import visibility
from sigtrack.store.items.visibility import set_found
from sigtrack.store.models import RepoStatus, Source
from tests.servers import wait_until
from tests.sync.polling import rolled_back

pytestmark = pytest.mark.django_db
commits = pytest.mark.django_db(transaction=True)
on_postgresql = pytest.mark.skipif(
    connection.vendor != "postgresql", reason="SQLite has one writer at a time"
)


@cached(Version.DATA)
def repos():
    return tuple(RepoStatus.objects.order_by("repo").values_list("repo", flat=True))


@pytest.fixture
def in_another_thread():
    def run(work, *arguments):
        with closing(connection):
            return work(*arguments)

    with ThreadPoolExecutor(1) as pool:
        yield lambda *call: pool.submit(run, *call)


@pytest.mark.parametrize(
    ("written", "changed"),
    [
        (Version.GIT, [Version.GIT, Version.DATA, Version.STATUS]),
        (Version.DATA, [Version.DATA, Version.STATUS]),
        (Version.STATUS, [Version.STATUS]),
    ],
)
def test_a_write_changes_only_the_keys_that_hold_its_version(written, changed):
    before = list(map(key, Version))
    with writing(Version.STATUS), writing(written):
        pass
    assert [each for each in Version if key(each) != before[each]] == changed


def test_a_request_reads_the_versions_once_and_sees_its_own_write(django_assert_num_queries):
    repos(), visibility.hidden()
    with memoizing():
        with django_assert_num_queries(1):
            assert (repos(), repos(), visibility.hidden()) == ((), (), set())
        set_found("a")
        assert repos() == ("a",)


def test_a_transaction_sees_each_of_its_own_writes():
    with memoizing(), atomic():
        assert repos() == ()
        with writing(Version.DATA):
            RepoStatus.objects.create(repo="a")
            assert repos() == ("a",)
            RepoStatus.objects.create(repo="b")
            assert repos() == ("a", "b")
        assert repos() == ("a", "b")
        set_found("c")
        assert repos() == ("a", "b", "c")


def test_what_was_rolled_back_is_not_kept():
    def fail():
        with atomic():
            set_found("a")
            assert repos() == ("a",)
            raise KeyError

    with rolled_back():
        set_found("b")
        assert repos() == ("b",)
    with memoizing(), atomic():
        with pytest.raises(KeyError):
            fail()
        assert repos() == ()
    assert repos() == ()


def test_other_settings_get_another_answer(configure):
    sigs = cached(Version.GIT)(lambda: settings.SIGTRACK.sigs)
    assert sigs() == ("node",)
    configure(sigs="storage")
    assert sigs() == ("storage",)


def test_only_the_values_that_are_not_kept_are_read():
    asked = []

    @cached_each(Version.DATA)
    def halves(numbers):
        asked.append(numbers)
        return {n: n // 2 for n in numbers if n % 2 == 0}

    assert (halves([1, 2]), halves([1, 2, 4])) == ({2: 1}, {2: 1, 4: 2})
    set_found("a")
    halves([2])
    assert asked == [[1, 2], [4], [2]]


def test_the_tests_catch_a_write_that_raises_no_version():
    with pytest.raises(pytest.fail.Exception, match="set_found writes repostatus"):
        set_found.__wrapped__("a")


def test_the_tests_catch_a_read_that_the_key_lacks():
    with pytest.raises(pytest.fail.Exception, match="reads repostatus"):
        cached(Version.GIT)(RepoStatus.objects.count)()


@commits
def test_a_write_shows_to_others_when_it_commits(in_another_thread):
    with atomic():
        set_found("a")
        assert (repos(), in_another_thread(repos).result()) == (("a",), ())
    assert in_another_thread(repos).result() == ("a",)
    in_another_thread(set_found, "b").result()
    assert repos() == ("a", "b")


@commits
@on_postgresql
def test_a_long_transaction_keeps_no_other_writer_waiting(in_another_thread):
    with atomic():
        set_found("a")
        assert repos() == ("a",)
        in_another_thread(set_found, "b").result(timeout=60)
        assert repos() == ("a", "b")


@commits
@on_postgresql
def test_a_writer_that_waits_for_a_foreign_key_does_not_hold_the_version(in_another_thread):
    def is_waited_for():
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_backend_pid() = ANY(pg_blocking_pids(pid)) FROM pg_locks")
            return (True,) in cursor.fetchall()

    source = Source.objects.create(kind=Source.Kind.GITHUB, name="a")
    with atomic():
        Source.objects.select_for_update().get()
        other = in_another_thread(writing(Version.STATUS)(lambda: source.wanted.create(number=1)))
        wait_until(is_waited_for)
        site.remember_url("http://localhost")
    assert other.result().number == 1
