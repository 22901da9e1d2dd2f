"""`sigtrack jobs`, which has one chance an hour or so, and is often late."""

import pytest
from django.core.management import CommandError, call_command

from sigtrack.store.models import Notice, OutboxMessage
from sigtrack.sync import archives
from tests.fakeslack import text_of
from tests.invented import at, pull
from tests.project import polled, sync_git

URL = "https://example.org/node/"


@pytest.fixture
def run(project, slack, time):
    """The meeting is on Tuesdays at 17:00 UTC, and the first sync never ends."""
    sync_git()
    project.load(pull(1, "2021-06-01"))
    polled("2021-06-01", "2021-06-02")

    def run_at(*moments):
        for moment in moments:
            time.moment = at(moment)
            call_command("jobs", url=URL)
        return [text for text in map(text_of, slack.messages) if "weekly digest" in text]

    return run_at


@pytest.mark.parametrize(
    ("hours", "sent"),
    [
        (["29T14:30"], 0),
        (["29T15:30", "29T16:30", "29T17:30"], 1),
        (["29T14:30", "29T18:30", "30T00:30"], 1),
        (["30T02:00", "30T03:00"], 1),
        (["30T05:30"], 0),
    ],
)
def test_the_digest_goes_once_even_late_and_links_to_the_site(run, hours, sent):
    digests = run(*(f"2021-06-{hour}" for hour in hours))
    assert len(digests) == sent
    assert all(f"<{URL}sig/node/|" in text and "29 Jun 2021, 17:00" in text for text in digests)


def test_a_passing_fault_of_slacks_is_waited_out(run, slack):
    slack.fail(500)
    assert len(run("2021-06-29T16:30")) == 1


def test_a_refusal_fails_the_run_and_the_next_one_tries_again(run, slack):
    slack.fail(404)
    with pytest.raises(CommandError, match="SIGTRACK_SLACK_WEBHOOK is dead"):
        run("2021-06-29T16:30")
    assert len(run("2021-06-29T17:30")) == 1


def test_a_small_backup_keeps_the_feed_and_what_was_sent(run, tmp_path):
    run("2021-06-29T15:30")
    posted = list(Notice.objects.order_by("key").values("key", "at", "message", "is_complete"))
    written = archives.dump(backup := tmp_path / "b.jsonl", at("2021-06-29"), with_items=False)
    assert "Item" not in {kind.__name__ for kind in written}
    Notice.objects.all().delete()
    OutboxMessage.objects.all().delete()
    assert archives.load(backup, at("2021-06-29")).findings == []
    assert list(Notice.objects.order_by("key").values(*posted[0])) == posted
    assert len(run("2021-06-29T16:30")) == 1
