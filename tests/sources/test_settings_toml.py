import pytest

from sigtrack.config import read_config_file
from sigtrack.domain.errors import InputError


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[sigs.node.meeting]\n\nzoen = "UTC"', "nearest is sigs.node.meeting.zone"),
        ("[sigs.node]\nmeeting = {every_week = 2}", "is sigs.node.meeting.every_weeks"),
        ('[sigs.node]\nzone = "UTC"', "nearest is sigs.node.meeting.zone"),
        ("# ours\n[sigs.node.meating]", "nearest is sigs.node.meeting"),
        ('[slack.webhooks]\ndigests = ""', "nearest is slack.webhooks.digest"),
        ("[activity]\nInactive-Days = 3", "nearest is activity.inactive_days"),
        ('[queues]\nA = "is:pr"\n"B. = b" = "is:odd"', "queues.B. = b"),
        ("[sigs.a]\neditors = []\n[sigs.b]\neditors = [\n3]", "sigs.b.editors"),
        pytest.param("#" * 1_000_001, "more than 1,000,000 bytes", id="large"),
        pytest.param("a = " + "[" * 100_000, "nested", id="deep"),
        pytest.param("a = " + "9" * 5000, "not valid TOML", id="huge number"),
    ],
)
def test_a_fault_is_told_by_file_key_and_cause(tmp_path, text, message):
    path = tmp_path / "sigtrack.toml"
    path.write_text(text)
    with pytest.raises(InputError, match=f"sigtrack.toml.*{message}"):
        read_config_file(path)


def test_an_ambiguous_encoding_is_refused(tmp_path):
    path = tmp_path / "sigtrack.toml"
    path.write_bytes('[queues]\n"Café" = "is:pr"'.encode("cp1252"))
    with pytest.raises(InputError, match="is not UTF-8"):
        read_config_file(path)
