"""Django's settings are all derived from `sigtrack.config`."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.http.request import split_domain_port

from sigtrack.config import Config, load_config
from sigtrack.domain.errors import InputError


def _generated_secret_key(folder: Path) -> str:
    """Make the key once. Linking a finished file into place lets processes start together."""
    path = folder / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text()


def _keep_to_owner(database: Path) -> None:
    """Hide the database, which holds sessions, from others. SQLite's other files copy its mode."""
    with suppress(OSError):  # opening it will name the cause; or it is someone else's to decide
        if not database.exists() and database.name != ":memory:":
            database.touch(0o600)
        for path in (database, Path(f"{database}-wal"), Path(f"{database}-shm")):
            if path.is_file() and (mode := path.stat().st_mode) & 0o007:
                path.chmod(mode & 0o700)


def _database(config: Config) -> dict[str, Any]:
    database: dict[str, Any] = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": config.data_dir / "sigtrack.sqlite3",
    }
    if config.database_url:
        url = config.database_url.get_secret_value()
        if not url.startswith(("postgres://", "postgresql://", "sqlite://")):
            raise InputError("DATABASE_URL must start with postgres:// or sqlite://")
        database = environ.Env.db_url_config(url)
    if database["ENGINE"].endswith("sqlite3"):
        _keep_to_owner(Path(database["NAME"]))
        # WAL lets pages read during a sync; IMMEDIATE makes writers queue instead of fail.
        database["OPTIONS"] = {
            # With secure_delete, erased text does not linger in the free pages of the file.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; "
            "PRAGMA secure_delete=ON",
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
        }
    return database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


SIGTRACK: Config = load_config(os.environ)

try:
    SIGTRACK.data_dir.mkdir(0o700, parents=True, exist_ok=True)
    SECRET_KEY = (
        SIGTRACK.secret_key.get_secret_value()
        if SIGTRACK.secret_key
        else _generated_secret_key(SIGTRACK.data_dir)
    )
except OSError as error:
    raise InputError(
        f"SIGTRACK_DATA_DIR: cannot write to {SIGTRACK.data_dir}: {error.strerror}"
    ) from None

# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = SIGTRACK.debug
_PUBLIC_HOST, _ = split_domain_port(urlsplit(SIGTRACK.url).netloc)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", _PUBLIC_HOST, *SIGTRACK.allowed_hosts]
CSRF_TRUSTED_ORIGINS = [SIGTRACK.url]
CSRF_FAILURE_VIEW = "sigtrack.web.accounts.responses.csrf_failure"

# Browsers share cookies between the ports of a host, where the demo may run beside the real thing.
_COOKIE_PREFIX = "sigtrack_demo" if SIGTRACK.demo else "sigtrack"
SESSION_COOKIE_NAME = f"{_COOKIE_PREFIX}_session"
CSRF_COOKIE_NAME = f"{_COOKIE_PREFIX}_csrf"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

if SIGTRACK.is_https:
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]  # probes come past the proxy
    SECURE_HSTS_SECONDS = 365 * 86_400
    # HSTS for subdomains, and preloading, bind hosts that are not ours.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.github",
    "ninja",  # so that the API's docs come from our static files, and not from a CDN
    "sigtrack",
    "sigtrack.store",
    "sigtrack.web",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "sigtrack.web.middleware.content_security_policy",
    "sigtrack.web.outages.OutageMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "sigtrack.web.middleware.memoize_queries",
    "sigtrack.web.accounts.private.editors_only",
    "sigtrack.web.accounts.private.hide_private_repos",
    "sigtrack.web.middleware.RefusalMiddleware",
]
ROOT_URLCONF = "sigtrack.web.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
                "sigtrack.web.context.site",
            ],
            "builtins": [
                "sigtrack.web.templatetags.editing",
                "sigtrack.web.templatetags.items",
                "sigtrack.web.templatetags.keps",
                "sigtrack.web.templatetags.links",
                "sigtrack.web.templatetags.marks",
                "sigtrack.web.templatetags.tables",
                "sigtrack.web.templatetags.text",
                "django.templatetags.static",
            ],
        },
    }
]

LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_EMAIL_VERIFICATION = "none"
SOCIALACCOUNT_ONLY = True
SOCIALACCOUNT_QUERY_EMAIL = False
SOCIALACCOUNT_ADAPTER = "sigtrack.web.accounts.github.Adapter"
SOCIALACCOUNT_PROVIDERS = {
    "github": {
        "provider_class": "sigtrack.web.accounts.github.Provider",
        "OAUTH_PKCE_ENABLED": True,
    }
}

DATABASES = {"default": _database(SIGTRACK)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CACHES = {
    "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
    # The timeout is for what changes by the clock alone, such as ages and countdowns.
    "pages": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "LOCATION": "pages",
        "TIMEOUT": 30,
        "OPTIONS": {"MAX_ENTRIES": 100},
    },
}

TIME_ZONE = "UTC"
USE_I18N = False

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # so that there is no collectstatic step

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": ["levelname", "name", "message"],
            "rename_fields": {"levelname": "level", "name": "logger"},
            "timestamp": "time",
        },
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": SIGTRACK.log_format}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # A line for each step suits a log store, and would flood a terminal.
        "sigtrack": {"level": "INFO" if SIGTRACK.log_format == "json" else "WARNING"},
        "waitress.queue": {"level": "ERROR"},
    },
}
