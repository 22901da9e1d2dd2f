"""The command, the outbox and what a message may hold."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from sigtrack.config import load_config
from sigtrack.domain.errors import InputError
from sigtrack.notify.delivery import send_messages
from sigtrack.notify.message import MAX_BYTES, Message, TextRun, bullet, section
from sigtrack.store.models import Hook, OutboxMessage
from tests.fakeslack import DROP, SECRET, fault_in, text_of
from tests.invented import pull
from tests.project import sync_git


def notify(*arguments, kind="digest"):
    output = StringIO()
    call_command("notify", kind, *arguments, stdout=output)
    return output.getvalue()


def test_a_digest_outlasts_faults_and_is_sent_once(slack):
    slack.retry_after = 7
    slack.fail(429, 500, DROP)
    assert "Sent digest:node:2021-W26" in notify()
    assert "already sent" in notify()
    assert (slack.requests, len(slack.messages)) == (4, 1)
    assert "Open: unknown" in text_of(slack.messages[0])


def test_a_digest_that_was_given_up_on_goes_with_a_later_run(slack):
    slack.fail(*[500] * 5)
    with pytest.raises(CommandError, match=r"500.*stays queued"):
        notify()
    notify()
    assert len(slack.messages) == 1


def test_a_refused_message_fails_alone(slack):
    slack.fail(400)
    with pytest.raises(CommandError, match="400 invalid_payload"):
        notify()
    assert "Sent" in notify(kind="alerts")


@pytest.mark.parametrize("status", [403, 404, 410])
def test_a_dead_hook_keeps_its_messages_for_the_next(slack, time, configure, client, status):
    slack.fail(status)
    for kind in ("digest", "metrics"):
        with pytest.raises(CommandError, match=f"is dead. Slack answered {status}") as raised:
            notify(kind=kind)
    page = client.get("/status/").text
    assert slack.requests == 1
    assert "Dead webhook" in page
    rows = [*Hook.objects.values(), *OutboxMessage.objects.values()]
    assert SECRET not in f"{page} {raised.value} {rows} {client.get('/sig/node/slack/').text}"

    configure(slack_webhook=slack.url("new"))
    send_messages(time.moment)
    assert [channel for channel, _ in slack.posted] == ["new", "new"]
    assert "Dead webhook" not in client.get("/status/").text


def test_a_dead_hook_can_be_revived(slack):
    slack.fail(410)
    with pytest.raises(CommandError):
        notify()
    assert "Sent" in notify("--revive")


def test_the_most_specific_webhook_is_used(slack, configure):
    own = {"node": {"webhooks": {"digest": slack.url("meeting")}}}
    configure(file={"sigs": own, "slack": {"webhooks": {"alerts": slack.url("loud")}}})
    for kind in ("digest", "alerts", "metrics"):
        notify(kind=kind)
    assert [channel for channel, _ in slack.posted] == ["meeting", "loud", "general"]


def test_only_a_dry_run_works_without_a_webhook(db):
    assert json.loads(notify("--dry-run"))["blocks"]
    with pytest.raises(CommandError, match="SIGTRACK_SLACK_WEBHOOK"):
        notify()
    assert not OutboxMessage.objects.exists()


@pytest.mark.parametrize("url", [SECRET, f"http://h:{SECRET}/", f"https://h/{SECRET} x"])
def test_a_bad_webhook_is_refused_without_being_quoted(url):
    with pytest.raises(InputError, match="SIGTRACK_SLACK_WEBHOOK") as raised:
        load_config({"SIGTRACK_SLACK_WEBHOOK": url})
    assert SECRET not in str(raised.value)


def test_titles_stay_text_and_only_known_people_are_mentioned(slack, project, configure, client):
    configure(file={"slack": {"people": {"Ana_Author": "U012AB3CD"}}})
    labels = ("sig/node", "release-blocker", "needs-rebase")
    project.load(pull(1, "2021-06-30", labels=labels, title="=1+1 <!channel> <script>"))
    sync_git()
    notify()
    text = text_of(slack.messages[0])
    assert "=1+1 &lt;!channel&gt; &lt;script&gt;" in text
    assert "Open: 1 (+1) · Created: 1" in text
    assert "<@U012AB3CD>" in text
    sections = [block for block in slack.messages[0]["blocks"] if block["type"] == "section"]
    assert all(block["text"]["verbatim"] for block in sections)
    assert "=1+1 &lt;!channel&gt; &lt;script&gt;" in client.get("/sig/node/slack/").text


@pytest.mark.parametrize("text", ["&" * 5000, "🎉" * 5000, "<!here>\n" * 500], ids=range(3))
@pytest.mark.slow
def test_any_text_keeps_within_the_limits(text):
    listed = section(text, [bullet(TextRun(text, "http://h/"), text, text)] * 12)
    payload = Message(text, text, (listed,) * 50, TextRun("More", "http://h/")).payload()
    assert fault_in(payload) is None
    assert len(json.dumps(payload)) <= MAX_BYTES
    assert "<!" not in text_of(payload)
