from datetime import timedelta

from prometheus_client.parser import text_string_to_metric_families

from sigtrack import clock
from sigtrack.domain.meeting.slack import MessageKind
from sigtrack.store import outbox
from tests.fakehub import FakeHub
from tests.invented import CODE
from tests.sync.polling import TOKEN, Poller, pulls


def samples(client):
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(client.get("/metrics").text)
        for sample in family.samples
    }


def test_lag_quota_and_outbox_are_given(project, configure, client, monkeypatch):
    with FakeHub(pulls(2)) as hub:
        configure(github_api_url=hub.url, github_token=TOKEN)
        (poller := Poller()).sync()
    outbox.enqueue("key", "node", MessageKind.DIGEST, {}, poller.now)
    monkeypatch.setattr(clock, "now", lambda: poller.now + timedelta(seconds=90))
    found = samples(client)
    assert found["sigtrack_sync_lag_seconds", "github", CODE] == 90
    assert found["sigtrack_source_state", "github", CODE, "current"] == 1
    assert found["sigtrack_items", "github", CODE] == 2
    assert found["sigtrack_github_quota_remaining",] == 5000 - hub.points
    assert found["sigtrack_outbox_messages", "queued"] == 1
    assert found["sigtrack_outbox_wait_seconds",] == 90


def test_what_is_unknown_has_no_sample(project, client):
    Poller().start()
    found = samples(client)
    assert found["sigtrack_source_state", "github", CODE, "no_token"] == 1
    assert not [key for key in found if "lag" in key[0] or "quota" in key[0]]
