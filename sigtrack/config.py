"""Read all that a user can set: environment variables, and the TOML file that one of them names."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    model_validator,
)

from sigtrack.domain.ci.jobs import PUBLIC_URL
from sigtrack.domain.errors import InputError, describe_invalid
from sigtrack.domain.fields import Day, Login, Number, Repo, SigName
from sigtrack.domain.filters import Filter, parse_filter
from sigtrack.domain.items import GITHUB_URL, Repos
from sigtrack.domain.keps.comments import CommentTemplates
from sigtrack.domain.keps.projects import parse_board
from sigtrack.domain.meeting.slack import SlackSettings, Webhooks, WebhookUrl
from sigtrack.domain.project import Project
from sigtrack.domain.releases import Release
from sigtrack.domain.rules import Activity, ApiRules, Labels, MeetingSettings, Settings
from sigtrack.domain.urls import parse_api_url, parse_base_url, parse_origin
from sigtrack.sources.formats.settings_toml import MAX_BYTES, parse_settings

_KUBERNETES, _ENHANCEMENTS = "kubernetes/kubernetes", "kubernetes/enhancements"


def _split(value: Any) -> Any:
    return [part for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _redis_url(url: SecretStr) -> SecretStr:
    # Celery would take a bare host for RabbitMQ's, and retry it for ever.
    if not url.get_secret_value().startswith(("redis://", "rediss://", "redis+socket://")):
        raise InputError("must start with redis://, rediss:// or redis+socket://")
    return url


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


def _not_empty(names: tuple[str, ...]) -> tuple[str, ...]:
    if not names:
        raise InputError("must not be empty")
    return names


def _token(token: SecretStr) -> SecretStr:
    # An HTTP library that refused the header would quote it in its error.
    if not all("!" <= character <= "~" for character in token.get_secret_value()):
        raise InputError("holds a space or a character that no token has")
    return token


def _git_location(location: str) -> str:
    """Git runs in the data folder, so a relative path must be settled now."""
    return location if ":" in location.partition("/")[0] else str(_absolute(Path(location)))


def _absolute(path: Path) -> Path:
    try:
        return path.expanduser().absolute()
    except RuntimeError:
        raise InputError(f"there is no home folder {path.parts[0]}") from None


CommaSeparated = BeforeValidator(_split)
Distinct = AfterValidator(_distinct)
GitLocation = Annotated[str, AfterValidator(_git_location)]
Origin = Annotated[str, AfterValidator(parse_origin)]
AbsolutePath = Annotated[Path, AfterValidator(_absolute)]


def _filter(text: str) -> str:
    parse_filter(text)
    return text


SavedFilter = Annotated[str, AfterValidator(_filter)]
Board = Annotated[str, AfterValidator(parse_board)]


def _issue_number(value: Any) -> Any:
    return value.strip().removeprefix("#") if isinstance(value, str) else value


def _dotted(tables: Any) -> Any:
    """TOML reads `releases.0.17` without quotes as a table 17 inside a table 0."""
    if not isinstance(tables, dict):
        return tables
    joined: dict[object, object] = {}
    for key, table in tables.items():
        is_split = isinstance(table, dict) and table and all(str(x).isdigit() for x in table)
        joined |= {f"{key}.{x}": each for x, each in table.items()} if is_split else {key: table}
    return joined


class Polling(Settings):
    github_seconds: int = Field(default=60, ge=1, le=86_400)
    git_seconds: int = Field(default=300, ge=1, le=86_400)


class SigSettings(Settings):
    """This holds a `[sigs.NAME]` table."""

    editors: tuple[Login, ...] = ()
    open_topics: bool = False  # to anyone who is signed in
    queues: dict[str, SavedFilter] = {}  # by title
    meeting: MeetingSettings = MeetingSettings()
    webhooks: Webhooks = Webhooks()
    subprojects: tuple[str, ...] = ()  # to follow, by their names in sigs.yaml or as OWNER/NAME
    dashboards: tuple[str, ...] | None = None  # in TestGrid
    board: Board | None = None
    tech_leads: str | Literal[False] | None = None  # an alias, of whom each KEP needs one


class ReleaseSettings(Settings):
    """This holds a `[repos."OWNER/NAME".releases."X.Y"]` table."""

    code_freeze: Day | None = None
    release: Day | None = None
    # The issue that lists the work.
    plan: Annotated[Number, Field(ge=1), BeforeValidator(_issue_number)] | None = None

    @model_validator(mode="after")
    def _check_order(self) -> "ReleaseSettings":
        if self.code_freeze and self.release and self.release < self.code_freeze:
            raise InputError("code_freeze must not be after release")
        return self


class RepoSettings(Settings):
    """This holds a `[repos."OWNER/NAME"]` table. What it leaves out is read from the data."""

    sigs: tuple[SigName, ...] | None = None
    triage_labels: bool | None = None
    kubernetes: bool | None = None
    rot: bool = True
    git: GitLocation | None = Field(None, repr=False)
    releases: Annotated[dict[Release, ReleaseSettings], BeforeValidator(_dotted)] = {}


_UNCONFIGURED = RepoSettings()


class ConfigFile(Settings):
    labels: Labels = Labels()
    polling: Polling = Polling()
    activity: Activity = Activity()
    api_review: ApiRules = ApiRules()
    slack: SlackSettings = SlackSettings()
    comments: CommentTemplates = CommentTemplates()
    boards: dict[Release, Board] = {}
    queues: dict[str, SavedFilter] = {}  # by title, for every SIG
    sigs: dict[SigName, SigSettings] = {}
    repos: dict[Repo, RepoSettings] = {}

    def __hash__(self) -> int:
        # Caches take the configuration as their key, and pydantic cannot hash a dict.
        return hash(frozenset(self.sigs))


class Config(BaseModel):
    """A field's variable is its name in upper case after SIGTRACK_, unless it names another."""

    model_config = ConfigDict(
        frozen=True, alias_generator=lambda name: f"SIGTRACK_{name.upper()}", validate_by_name=True
    )

    sigs: Annotated[tuple[SigName, ...], CommaSeparated, Distinct, AfterValidator(_not_empty)] = (
        "node",
    )
    repos: Annotated[tuple[Repo, ...], CommaSeparated, Distinct] = (_KUBERNETES,)
    subprojects: bool = False
    enhancements_repo: Repo = _ENHANCEMENTS
    website_repo: Repo = "kubernetes/website"
    release_repo: Repo = "kubernetes/sig-release"

    enhancements_git: GitLocation = Field(f"{GITHUB_URL}/kubernetes/enhancements", repr=False)
    release_git: GitLocation = Field(f"{GITHUB_URL}/kubernetes/sig-release", repr=False)
    community_git: GitLocation = Field(f"{GITHUB_URL}/kubernetes/community", repr=False)
    website_git: GitLocation | None = Field(None, repr=False)

    testgrid_url: Annotated[str, AfterValidator(parse_base_url)] = PUBLIC_URL
    testgrid_api_url: Annotated[str, AfterValidator(parse_base_url)] = (
        "https://testgrid-api.prow.k8s.io"
    )

    github_api_url: Annotated[str, AfterValidator(parse_api_url)] = Field(
        "https://api.github.com", alias="GITHUB_API_URL"
    )
    github_token: Annotated[SecretStr, AfterValidator(_token)] | None = Field(
        None, alias="GITHUB_TOKEN"
    )
    github_app_id: str | None = Field(None, alias="GITHUB_APP_ID")
    github_app_installation_id: int | None = Field(None, alias="GITHUB_APP_INSTALLATION_ID", ge=1)
    github_app_key_file: AbsolutePath | None = Field(None, alias="GITHUB_APP_KEY_FILE")

    github_web_url: Origin = Field(GITHUB_URL, alias="GITHUB_WEB_URL")
    github_oauth_client_id: str | None = Field(None, alias="GITHUB_OAUTH_CLIENT_ID")
    github_oauth_client_secret: SecretStr | None = Field(None, alias="GITHUB_OAUTH_CLIENT_SECRET")
    editors: Annotated[tuple[Login, ...], CommaSeparated] = ()
    private: bool = False
    read_token: Annotated[SecretStr, Field(min_length=20), AfterValidator(_token)] | None = None
    url: Origin = "http://127.0.0.1:8000"
    slack_webhook: WebhookUrl | None = None

    data_dir: AbsolutePath = Field(default_factory=lambda: user_data_path("sigtrack"))
    database_url: SecretStr | None = Field(None, alias="DATABASE_URL")
    redis_url: Annotated[SecretStr, AfterValidator(_redis_url)] | None = Field(
        None, alias="REDIS_URL"
    )
    secret_key: SecretStr | None = None
    allowed_hosts: Annotated[
        tuple[Annotated[str, AfterValidator(str.strip)], ...], CommaSeparated
    ] = ()
    log_format: Annotated[Literal["text", "json"], BeforeValidator(str.lower)] = "text"
    debug: bool = False
    demo: bool = False

    file: ConfigFile = ConfigFile()

    @model_validator(mode="after")
    def _check_app(self) -> "Config":
        app = (self.github_app_id, self.github_app_installation_id, self.github_app_key_file)
        if any(app) and not all(app):
            raise InputError(
                "a GitHub App needs all of GITHUB_APP_ID, GITHUB_APP_INSTALLATION_ID and "
                "GITHUB_APP_KEY_FILE"
            )
        return self

    @model_validator(mode="after")
    def _check_oauth(self) -> "Config":
        if bool(self.github_oauth_client_id) != bool(self.github_oauth_client_secret):
            raise InputError(
                "GitHub sign-in needs both GITHUB_OAUTH_CLIENT_ID and GITHUB_OAUTH_CLIENT_SECRET"
            )
        return self

    def with_values(self, **values: Any) -> "Config":
        given = {name: getattr(self, name) for name in self.model_fields_set}
        return Config.model_validate(given | values)

    def of_sig(self, name: str) -> SigSettings:
        return self.file.sigs.get(name) or SigSettings()

    def of_repo(self, name: str) -> RepoSettings:
        return self.file.repos.get(name) or _UNCONFIGURED

    def project_of(self, repo: str) -> Project:
        return self.kubernetes if repo in self.kubernetes.repos else Project.of_one(repo)

    def queues_of(self, sig: str) -> dict[str, Filter]:
        saved = self.file.queues | self.of_sig(sig).queues
        return {title: parse_filter(text) for title, text in saved.items()}

    @property
    def is_online(self) -> bool:
        """Whoever reads the KEPs from a folder or a bundle may have no network, or other KEPs."""
        is_kubernetes = self.enhancements_repo == _ENHANCEMENTS
        return is_kubernetes and self.enhancements_git.lower().startswith(f"{GITHUB_URL}/")

    @property
    def website_location(self) -> str | None:
        return self.website_git or (f"{GITHUB_URL}/kubernetes/website" if self.is_online else None)

    @property
    def uses_testgrid(self) -> bool:
        return (
            self.is_online
            or self.testgrid_url != PUBLIC_URL
            or any(x.dashboards for x in self.file.sigs.values())
        )

    @property
    def has_github_sign_in(self) -> bool:
        return bool(self.github_oauth_client_id)

    @property
    def is_https(self) -> bool:
        return self.url.startswith("https://")

    @property
    def labels(self) -> Labels:
        return self.file.labels

    @cached_property
    def kubernetes(self) -> Project:
        """Kubernetes' KEPs are about Kubernetes, whichever repository is polled first."""
        has_own_keps = self.repos and self.enhancements_repo != _ENHANCEMENTS
        code = self.repos[0] if has_own_keps else _KUBERNETES
        usual = dict.fromkeys((code, self.enhancements_repo, self.website_repo), True)
        said = {
            name: x.kubernetes for name, x in self.file.repos.items() if x.kubernetes is not None
        }
        return Project(
            roles=Repos(code, self.enhancements_repo, self.website_repo),
            repos=tuple(name for name, is_so in (usual | said).items() if is_so),
            has_api_review=True,
            has_release_managers=True,
            requires_triage_labels=True,
        )

    @property
    def polled_repos(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.repos, *self.kubernetes.side_repos)))


VARIABLES = {
    *(str(field.alias) for name, field in Config.model_fields.items() if name != "file"),
    "SIGTRACK_CONFIG",
}


def load_config(environ: Mapping[str, str]) -> Config:
    """Read the configuration, or raise an InputError that names the variable or the file's key."""
    values: dict[str, Any] = {
        name: value.strip()
        for name, value in environ.items()
        if name in VARIABLES and value.strip()
    }
    if path := environ.get("SIGTRACK_CONFIG", "").strip():
        values["file"] = read_config_file(Path(path))
    try:
        config = Config.model_validate(values)
    except ValidationError as error:
        raise InputError(describe_invalid(error)) from None
    return _for_demo(config) if config.demo else config


def read_config_file(path: Path) -> ConfigFile:
    try:
        with _absolute(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, InputError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"SIGTRACK_CONFIG: cannot read {path}: {cause}") from None
    return parse_settings(data, ConfigFile, str(path))


def _for_demo(config: Config) -> Config:
    """The demo takes none of the user's sources, databases or secrets."""
    folder = config.data_dir / "demo"
    return Config.model_validate(
        {
            "demo": True,
            "file": {
                "queues": {"Waiting over a month": "is:pr waiting:>30d -lane:waiting_on_author"},
                "repos": {
                    "example-sigs/thermal-agent": {
                        "git": str(folder / "project" / "thermal-agent.git")
                    }
                },
            },
            "debug": config.debug,
            "log_format": config.log_format,
            "allowed_hosts": config.allowed_hosts,
            "data_dir": folder,
            "sigs": "node,storage,network",
            "repos": "example/orbit",
            "enhancements_repo": "example/enhancements",
            "website_repo": "example/website",
            "release_repo": "example/sig-release",
            "enhancements_git": str(folder / "project" / "enhancements.git"),
            "release_git": str(folder / "project" / "sig-release.git"),
            "community_git": str(folder / "project" / "community.git"),
            "website_git": str(folder / "project" / "website.git"),
        }
    )


def misspelt_variables(environ: Mapping[str, str]) -> dict[str, str]:
    """Map each variable that only looks like a setting to the nearest real one."""
    return {
        name: get_close_matches(name, VARIABLES, n=1, cutoff=0)[0]
        for name in sorted(environ.keys() - VARIABLES)
        if name.startswith("SIGTRACK_") and not name.startswith("SIGTRACK_TEST_")
    }
