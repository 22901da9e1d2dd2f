import re
from io import StringIO

import pytest
import requests
from allauth.socialaccount.models import SocialAccount, SocialToken
from django.contrib.auth import get_user
from django.contrib.auth.models import AnonymousUser, User
from django.core.management import call_command
from django.db import connection
from django.http import HttpRequest
from django.test import Client
from django.test.utils import CaptureQueriesContext

from sigtrack import clock
from sigtrack.store import sign_in_links
from sigtrack.web.accounts.permissions import rights_of
from tests.commands.installation import Installation
from tests.project import sync_git
from tests.servers import wait_until
from tests.web.fake_oauth import CLIENT_ID, SECRET, fake_oauth
from tests.web.people import sign_in

PAGE = "/sig/node/triage/"
API = "/api/v1/sigs/node/triage"


def may_edit(user, sig):
    request = HttpRequest()
    request.user = user
    return rights_of(request).cover_any([sig])


@pytest.fixture
def sigs(project):
    sync_git()


@pytest.fixture
def github(db, configure):
    with fake_oauth() as server:
        configure(
            github_web_url=server.url,
            github_api_url=server.url,
            github_oauth_client_id=CLIENT_ID,
            github_oauth_client_secret=SECRET,
        )
        yield server


def visit_github(client, github, profile, next_page=PAGE):
    """Return the address that GitHub sends the browser back to."""
    github.profile = profile
    outward = client.post("/sign-in/github/", {"next": next_page})
    assert outward.url.startswith(github.url)
    return requests.get(outward.url, allow_redirects=False, timeout=10).headers["Location"]


def through_github(client, github, number, login, **options):
    profile = {"id": number, "login": login, "email": "shared@example.com"}
    return client.get(visit_github(client, github, profile, **options))


def test_an_anonymous_read_costs_no_session_and_sets_no_cookie(sigs, client):
    with CaptureQueriesContext(connection) as queries:
        responses = [client.get(path) for path in (PAGE, "/sig/node/keps/", API, "/sign-in/")]
    assert [(each.status_code, list(each.cookies)) for each in responses] == [(200, [])] * 4
    assert [query for query in queries if re.search("_session|auth_user", query["sql"])] == []


def test_signing_out_takes_a_post(sigs, client):
    sign_in(client, "cleo_chair")
    assert client.get("/sign-out/").status_code == 405
    assert client.post("/sign-out/", {"next": PAGE}).url == PAGE
    assert get_user(client).is_anonymous


class TestGitHub:
    def test_a_lead_signs_in_and_returns_to_the_page(self, sigs, github, client, read):
        assert "Sign in with GitHub" in read("/sign-in/")
        assert through_github(client, github, 1, "Cleo_Chair").url == PAGE
        assert "Signed in as Cleo_Chair" in read(PAGE)
        assert may_edit(get_user(client), "node")

    def test_only_the_login_is_asked_for_and_kept(self, github, client):
        through_github(client, github, 1, "cleo_chair")
        account = SocialAccount.objects.get()
        assert (account.extra_data, account.user.email) == ({"login": "cleo_chair"}, "")
        assert "scope" not in github.asked
        assert not SocialToken.objects.exists()

    def test_a_new_login_replaces_the_old(self, github, client):
        through_github(client, github, 1, "cleo_chair")
        through_github(client, github, 1, "cleo_renamed")
        assert get_user(client).username == User.objects.get().username == "cleo_renamed"

    def test_a_login_that_changes_hands_signs_its_last_holder_out(self, github, client):
        heir = Client()
        through_github(client, github, 1, "cleo_chair")
        through_github(heir, github, 2, "CLEO_chair")
        assert get_user(heir).username == "CLEO_chair"
        assert get_user(client).is_anonymous

    def test_next_never_leaves_the_site(self, github, client):
        assert through_github(client, github, 1, "a_b", next_page="//example.com/").url == "/"

    @pytest.mark.parametrize(
        ("profile", "message"),
        [(None, "You cancelled"), ({"id": 1, "login": "(local)"}, "did not confirm")],
    )
    def test_a_failure_is_explained(self, github, client, profile, message):
        assert message in client.get(visit_github(client, github, profile), follow=True).text
        assert get_user(client).is_anonymous

    def test_a_wrong_secret_signs_nobody_in(self, github, client, configure):
        configure(github_oauth_client_secret="mistyped")
        assert through_github(client, github, 1, "cleo_chair").url == f"/sign-in/?next={PAGE}"
        assert get_user(client).is_anonymous

    def test_the_way_back_works_only_in_the_browser_that_left(self, github, client):
        client.get(visit_github(Client(), github, {"id": 1, "login": "cleo_chair"}))
        assert get_user(client).is_anonymous

    def test_it_is_off_until_configured(self, db, client, read):
        assert "set GITHUB_OAUTH_CLIENT_ID" in read("/sign-in/")
        assert client.post("/sign-in/github/").status_code == 404
        assert client.get("/sign-in/github/callback/").status_code == 404


class TestLink:
    def test_looking_leaves_it_and_confirming_uses_it_up(self, db, client):
        link = f"/sign-in/{sign_in_links.issue(clock.now())}/"
        assert client.get(link).text.count('<button class="primary">') == 1
        assert get_user(client).is_anonymous
        client.post(link)
        assert may_edit(get_user(client), "storage")
        assert Client().post(link).status_code == 403

    def test_it_expires(self, db, client, read):
        link = f"/sign-in/{sign_in_links.issue(clock.now() - sign_in_links.LIFETIME)}/"
        assert "has expired" in read(link, 403)
        assert client.post(link).status_code == 403

    def test_the_command_prints_one_at_the_public_address(self, db, configure):
        configure(url="https://sig.example.org")
        call_command("signin", stdout=(output := StringIO()))
        assert re.fullmatch(r"https://sig\.example\.org/sign-in/\w+/\n", output.getvalue())

    @pytest.mark.slow
    def test_up_prints_one_that_works(self, tmp_path):
        sigtrack, browser = Installation(tmp_path / "data"), requests.Session()
        with sigtrack.serving("up", "--no-sync") as url:
            wait_until(lambda: "/sign-in/" in sigtrack.log.read_text())
            link = re.search(rf"{url}/sign-in/\w+/", sigtrack.log.read_text())[0]
            token = browser.get(link).cookies["sigtrack_csrf"]
            assert "Signed in as" in browser.post(link, {"csrfmiddlewaretoken": token}).text


class TestPermissions:
    @pytest.mark.parametrize(
        ("login", "expected"),
        [
            ("CLEO_chair", ["node"]),
            ("wren_wrangler", ["storage"]),
            ("ed_editor", ["node", "storage", "all"]),
            ("pat_passerby", []),
            ("local", []),
        ],
    )
    def test_leads_and_editors_may_edit_their_sigs(self, sigs, configure, login, expected):
        tables = {"sig-storage": {"editors": ["@Wren_Wrangler"]}}
        configure(editors="Ed_Editor", file={"sigs": tables})
        user = User(username=login)
        assert [sig for sig in ("node", "storage", "all") if may_edit(user, sig)] == expected

    def test_the_anonymous_may_not(self):
        assert not may_edit(AnonymousUser(), "node")


class TestPrivate:
    @pytest.fixture(autouse=True)
    def _private(self, sigs, configure):
        configure(private=True)

    @pytest.mark.parametrize("path", ["/", PAGE, "/status/summary/", "/no-such-page/"])
    def test_pages_lead_to_the_sign_in(self, client, path):
        assert client.get(path).url == f"/sign-in/?next={path}"

    def test_the_api_says_why_it_refuses(self, client):
        response = client.get(API)
        assert (response.status_code, "private" in response.json()["detail"]) == (403, True)

    @pytest.mark.parametrize("path", ["/healthz", "/sign-in/", "/static/css/forms.css"])
    def test_what_signing_in_needs_stays_open(self, client, path):
        assert client.head(path).status_code == 200

    @pytest.mark.parametrize("path", [API, "/metrics"])
    def test_a_program_reads_with_the_token(self, client, configure, path):
        def status(token):
            return client.get(path, headers={"authorization": f"Bearer {token}"}).status_code

        assert status("None") == status("") == 403
        configure(read_token="invented-token-0123456789")
        assert (status("invented-token-0123456789"), status("invented")) == (200, 403)

    def test_a_github_account_is_not_enough(self, client, read):
        sign_in(client, "pat_passerby")
        assert "pat_passerby is not a lead" in read(PAGE, 403)
        assert client.get(API).status_code == 403
        assert client.post("/sign-out/").status_code == 302

    def test_a_lead_of_any_sig_reads_everything(self, github, client):
        through_github(client, github, 1, "stef_storage")
        response = client.get(PAGE)
        assert (response.status_code, response["Cache-Control"]) == (200, "private")


class TestDeployment:
    @pytest.mark.slow
    def test_behind_a_tls_proxy_pages_are_served_securely(self, tmp_path):
        sigtrack = Installation(tmp_path / "data", SIGTRACK_URL="https://sig.example.org")
        assert sigtrack.run("check", "--deploy", "--fail-level=WARNING").returncode == 0
        with sigtrack.serving("up", "--no-sync") as url:

            def get(path, **headers):
                return requests.get(url + path, headers=headers, allow_redirects=False, timeout=30)

            proxied = get("/sign-in/", **{"Host": "sig.example.org", "X-Forwarded-Proto": "https"})
            assert proxied.status_code == 200
            assert "Strict-Transport-Security" in proxied.headers
            assert (get("/sign-in/").status_code, get("/healthz").status_code) == (301, 200)
        assert "/sign-in/" not in sigtrack.log.read_text()

    @pytest.mark.slow
    def test_the_demo_has_cookies_of_its_own(self, tmp_path, settings):
        shown = Installation(tmp_path / "data", SIGTRACK_DEMO=1).run("diffsettings").stdout
        names = re.findall(r"(?:SESSION|CSRF)_COOKIE_NAME = '(\w+)'", shown)
        assert len({*names, settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME}) == 4
