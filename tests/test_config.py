from pathlib import Path

import pytest

from sigtrack.config import Config, ConfigFile, SigSettings, load_config
from sigtrack.domain.errors import InputError


@pytest.fixture
def from_toml(tmp_path):
    def load(text, encoding="utf-8"):
        path = tmp_path / "sigtrack.toml"
        path.write_bytes(text.encode(encoding))
        return load_config({"SIGTRACK_CONFIG": str(path)})

    return load


def test_blank_variables_take_the_defaults():
    config = load_config({"SIGTRACK_SIGS": " ", "GITHUB_TOKEN": "", "SIGTRACK_CONFIG": ""})
    assert config == load_config({})
    assert (config.sigs, config.repos) == (("node",), ("kubernetes/kubernetes",))


def test_sigs_are_read_in_any_spelling_and_once():
    config = load_config({"SIGTRACK_SIGS": "sig-node, Node,sig/storage, API Machinery,"})
    assert config.sigs == ("node", "storage", "api-machinery")


def test_a_relative_git_path_is_settled_and_a_url_is_kept():
    url = "git@example.com:example/community"
    config = load_config({"SIGTRACK_RELEASE_GIT": "r.bundle", "SIGTRACK_COMMUNITY_GIT": url})
    assert (config.release_git, config.community_git) == (str(Path.cwd() / "r.bundle"), url)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("SIGTRACK_SIGS", ","),
        ("SIGTRACK_SIGS", "node;storage"),
        ("SIGTRACK_REPOS", "kubernetes"),
        ("SIGTRACK_DEBUG", "perhaps"),
        ("SIGTRACK_CONFIG", "absent.toml"),
        ("GITHUB_API_URL", "api.example.com"),
        ("GITHUB_APP_ID", "7"),
        ("GITHUB_APP_INSTALLATION_ID", "seven"),
        ("REDIS_URL", "localhost:6379"),
        ("GITHUB_OAUTH_CLIENT_ID", "without-its-secret"),
        ("SIGTRACK_EDITORS", "ed_editor wren_wrangler"),
        ("SIGTRACK_EDITORS", "(local)"),
        ("SIGTRACK_URL", "sig.example.org"),
        ("SIGTRACK_URL", "https://example.org/sigtrack"),
    ],
)
def test_a_bad_variable_is_named(variable, value):
    with pytest.raises(InputError, match=variable):
        load_config({variable: value})


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("GITHUB_TOKEN", "Bearer hunter2"),
        ("GITHUB_API_URL", "https://me:hunter2@example.com"),
        ("REDIS_URL", "amqp://me:hunter2@example.com"),
    ],
)
def test_an_error_never_repeats_a_secret(variable, value):
    with pytest.raises(InputError) as raised:
        load_config({variable: value})
    assert "hunter2" not in str(raised.value)


def test_the_demo_takes_none_of_the_users_data_or_secrets(tmp_path):
    mine = {"GITHUB_TOKEN": "hunter2", "DATABASE_URL": "postgres://example.com/mine"}
    config = load_config(mine | {"SIGTRACK_DEMO": "1", "SIGTRACK_DATA_DIR": str(tmp_path)})
    assert (config.github_token, config.database_url) == (None, None)
    assert config.data_dir == tmp_path / "demo"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_is_read_as_windows_editors_save_it(from_toml, encoding):
    labels = from_toml('[labels]\r\nlgtm = "très-bien"\r\n', encoding).labels
    assert (labels.lgtm, labels.approved) == ("très-bien", "approved")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[labels]\nlgtm = good", "not valid TOML.*line 2"),
        ('[labels]\naproved = "ok"', "unknown key labels.aproved. The nearest is labels.approved"),
        ("git_seconds = 5", "The nearest is polling.git_seconds"),
        ('[labels]\nlgtm = " "', "labels.lgtm: must not be empty"),
        ('[labels]\nhigh_priority = "p0"', "labels.high_priority: must be a list"),
        ("[labels]\nopted_in_since = 1.30", "must be a release in quotes"),
        ("[polling]\ngithub_seconds = 0", "polling.github_seconds"),
        ("[sigs.node]\neditor = []", "The nearest is sigs.node.editors"),
        ('[sigs.node]\neditors = "ed_editor"', "sigs.node.editors: must be a list"),
        ("[sig.node]\neditors = []", "unknown key sig. The nearest is sigs"),
        ("sigs = 3", "sigs: "),
        ("labels = 3", "labels: must be a table"),
    ],
)
def test_a_fault_in_the_file_names_the_file_and_the_place(from_toml, text, message):
    with pytest.raises(InputError, match=f"sigtrack.toml.*{message}"):
        from_toml(text)


def test_a_sig_has_its_table_or_the_defaults(from_toml):
    config = from_toml('[sigs.sig-node]\neditors = ["@wren_wrangler"]')
    assert config.of_sig("node").editors == ("wren_wrangler",)
    assert config.of_sig("storage") == SigSettings()


def test_the_configuration_can_key_a_cache(from_toml):
    text = '[sigs.node]\neditors = ["wren_wrangler"]'
    assert len({from_toml(text), from_toml(text), from_toml("")}) == 2


def test_every_setting_is_documented():
    manual = (Path(__file__).parents[1] / "docs" / "configuration.md").read_text(encoding="utf-8")
    variables = [field.alias for name, field in Config.model_fields.items() if name != "file"]
    keys = [key for table in ConfigFile().model_dump().values() for key in table]
    keys += SigSettings.model_fields
    assert [name for name in variables + keys if f"`{name}`" not in manual] == []
