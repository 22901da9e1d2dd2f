from datetime import date

import pytest
from django import forms
from django.contrib.auth.models import AnonymousUser, User
from django.template import RequestContext, Template
from django.test import Client

from sigtrack import clock
from sigtrack.domain import entries
from sigtrack.domain.errors import NotFoundError
from sigtrack.domain.fields import MAX_TEXT_LENGTH
from sigtrack.domain.items import Ref
from sigtrack.reports.entries.ownership import EntryOwners
from sigtrack.reports.scope import resolve_scope
from sigtrack.store.cache import memoizing
from sigtrack.store.entries import in_force
from sigtrack.web.editing.forms import FORMS, EntryForm
from tests.gitrepo import kep_yaml
from tests.invented import CODE, WEBSITE, at, labeled, pull, unlabeled
from tests.project import all_entries, save_entry, sync_git
from tests.web.people import sign_in

KEP_PATH = "keps/sig-node/812-warm-pools/kep.yaml"
KEP = {"kep": 812, "release": "1.22"}
VALID = {
    "wrangler": KEP | {"login": "@wren_wrangler"},
    "note": KEP | {"text": "Asked for a review."},
    "status": KEP | {"status": "moved", "reason": "The author is away."},
    "link": KEP | {"item": "71", "linked": True},
    "exception": KEP | {"freeze": "code", "status": "approved", "until": ""},
    "soft_freeze": {"sig": "node", "release": "v1.22", "day": "2021-06-30"},
}

pytestmark = pytest.mark.usefixtures("project")


@pytest.fixture(autouse=True, scope="module")
def _node_kep(module_project):
    module_project.enhancements.commit("2021-05-01", {KEP_PATH: kep_yaml()})
    sync_git()
    module_project.load(
        *(pull(71, "2021-06-01", repo=repo) for repo in (CODE, WEBSITE, "example/orbit"))
    )


@pytest.fixture
def lead(client):
    sign_in(client, "cleo_chair")
    return client


def add(client, kind, **changes):
    return client.post(f"/entries/add/{kind}/", VALID[kind] | changes)


def saved():
    return [entry.content for entry in all_entries()]


def test_every_kind_of_entry_has_a_form_of_its_name_with_a_check():
    named = {kind: f"{content.__name__}Form" for kind, content in entries.KINDS.items()}
    assert {kind: form.__name__ for kind, form in FORMS.items()} == named
    assert [kind for kind, form in FORMS.items() if form.check is EntryForm.check] == []


def test_all_free_text_can_be_erased():
    kept = {
        (kind, name)
        for kind, form in FORMS.items()
        for name in form.edits
        if isinstance(form.base_fields[name], forms.CharField)
        and name not in (*entries.KINDS[kind].erases, *entries.KINDS[kind].erases_earlier)
    }
    assert kept == {("plan", "approver")}  # a login, which is part of the decision


class TestAdding:
    @pytest.mark.parametrize("kind", VALID)
    def test_an_entry_is_dated_and_attributed(self, lead, kind):
        before = clock.now()
        assert add(lead, kind, author="some_other").status_code == 302
        (entry,) = all_entries()
        assert (entry.content.kind, entry.author) == (kind, "cleo_chair")
        assert before <= entry.at <= clock.now()

    def test_it_returns_to_the_page_with_a_message(self, lead, read):
        page = "/sig/node/triage/?release=1.22"
        assert add(lead, "note", next=page).url == page
        assert "Saved: “KEP-812 · Asked for a review.”" in read(page)

    @pytest.mark.parametrize("target", ["https://example.com/", "//example.com", "/\\a", "/a\nb"])
    def test_next_never_leaves_the_site(self, lead, target):
        assert add(lead, "note", next=target).url == "/"

    @pytest.mark.parametrize(
        ("typed", "repo"),
        [
            (" 71 ", CODE),
            ("#71", CODE),
            ("website#71", WEBSITE),
            ("Example/Orbit#71", "example/orbit"),
            ("https://github.com/example/orbit/pull/71/files#diff-1", "example/orbit"),
        ],
    )
    def test_a_pull_request_is_read_in_any_spelling(self, lead, typed, repo):
        add(lead, "link", item=typed)
        assert [(link.ref, link.linked) for link in saved()] == [(Ref(repo, 71), True)]

    def test_a_line_break_counts_once_as_in_the_browser(self, lead):
        add(lead, "note", text="a\r\n" * 999 + "aa")
        assert len(saved()[0].text) == MAX_TEXT_LENGTH

    @pytest.mark.parametrize(
        ("kind", "change", "cause"),
        [
            ("note", {"text": " "}, "required"),
            ("note", {"text": "a\0b"}, "Null characters"),
            ("note", {"text": "a" * 2001}, "at most 2000"),
            ("note", {"kep": 2**31}, "less than or equal"),
            ("note", {"release": "next", "fixed": "release"}, "is not a release"),
            ("wrangler", {"login": "two words"}, "is not a GitHub login"),
            ("status", {"status": "fine"}, "valid choice"),
            ("link", {"item": "https://example.com/a/b/pull/7"}, "Write a number"),
            ("link", {"item": "0"}, "Write a number"),
            ("link", {"item": "7\0"}, "Write a number"),
            ("soft_freeze", {"day": "03/04/2021"}, "Write a date"),
            ("soft_freeze", {"day": "0021-06-30"}, "outside the years"),
        ],
    )
    def test_bad_input_is_named_and_not_saved(self, lead, kind, change, cause):
        response = add(lead, kind, **change)
        assert (response.status_code, saved()) == (400, [])
        assert cause in response.text

    def test_an_invalid_form_keeps_what_was_typed(self, lead):
        text = add(lead, "status", status="", reason="<b>Away", fixed=["kep", "release"]).text
        assert "&lt;b&gt;Away</textarea>" in text
        assert '<input type="hidden" name="kep" value="812">' in text


class TestRefusing:
    def test_the_anonymous(self, client):
        response = add(client, "note")
        assert (response.status_code, saved()) == (403, [])
        assert "Sign in to make changes" in response.text

    @pytest.mark.parametrize("kind", VALID)
    def test_the_lead_of_another_sig(self, client, kind):
        sign_in(client, "stef_storage")
        response = add(client, kind)
        assert (response.status_code, saved()) == (403, [])
        assert "stef_storage is not a lead or an editor of sig/node" in response.text

    def test_a_kep_follows_its_owner_now_whatever_the_form_says(self, lead, project):
        project.enhancements.commit("2022-01-01", {KEP_PATH: kep_yaml(sig="storage")})
        sync_git()
        assert add(lead, "note", sig="node").status_code == 403

    def test_an_unknown_kep_or_kind(self, lead):
        assert add(lead, "note", kep=999).status_code == 404
        assert lead.post("/entries/add/hologram/").status_code == 404
        assert saved() == []

    def test_a_post_without_its_csrf_token(self):
        sign_in(client := Client(enforce_csrf_checks=True), "cleo_chair")
        response = add(client, "note")
        assert (response.status_code, saved()) == (403, [])
        assert "came from another site" in response.text

    def test_an_item_belongs_to_the_sigs_on_it_now(self, project):
        moved = labeled("2021-06-02", "sig/storage"), unlabeled("2021-06-02", "sig/node")
        project.load(pull(1, "2021-06-01", *moved, labels=("sig/node", "sig/apps")))
        known, unknown = (entries.AboutItem(repo=CODE, number=number) for number in (1, 2))
        owners = EntryOwners([known, unknown], resolve_scope(None, {}, clock.now()))
        assert owners.of(known) == ["apps", "storage"]
        with pytest.raises(NotFoundError):
            owners.of(unknown)


class TestRetracting:
    def retract(self, client, kep=812):
        note = entries.Note(kep=kep, release="1.22", text="Old")
        save_entry(entries.Entry("abc", at("2021-06-01"), "wren_wrangler", note))
        return client.post("/entries/retract/abc/").status_code

    def test_it_goes_from_now_and_stays_in_the_past(self, lead):
        assert self.retract(lead) == 302
        assert in_force(clock.now()) == []
        assert [entry.id for entry in in_force(at("2021-06-02"))] == ["abc"]
        assert [entry.retracted_by for entry in all_entries()] == ["cleo_chair"]

    def test_it_takes_the_right_to_edit(self, client):
        assert self.retract(client) == 403
        sign_in(client, "stef_storage")
        assert self.retract(client) == 403
        assert len(in_force(clock.now())) == 1

    def test_one_whose_kep_has_gone_is_left_to_the_sites_editors(self, lead, configure):
        assert self.retract(lead, kep=999) == 403
        configure(editors="cleo_chair")
        assert self.retract(lead, kep=999) == 302


class TestTags:
    NOTE = '{% entry_form "note" "node" kep=812 release="1.22" %}'
    ALL = NOTE + '{% retract_button "abc" "node" %}{% edit_hint "add notes" %}'

    @pytest.fixture
    def show(self, rf):
        note = entries.Note(kep=812, release="1.22", text="Old")
        save_entry(entries.Entry("abc", at("2021-06-01"), "wren_wrangler", note))

        def render(source, login="cleo_chair", query=None, **values):
            request = rf.get("/sig/node/keps/", query)
            request.user = User(username=login) if login else AnonymousUser()
            return Template(source).render(RequestContext(request, values))

        return render

    @pytest.mark.parametrize("as_of", ["", "now", "2199-01-01"])
    def test_an_editor_gets_the_controls(self, show, as_of):
        html = show(self.ALL, query={"as_of": as_of})
        assert "<summary>Add a note</summary>" in html
        assert '<input type="hidden" name="kep" value="812">' in html
        assert "/entries/retract/abc/" in html
        assert html.count("csrfmiddlewaretoken") == 2

    def test_a_form_with_nothing_to_ask_is_a_button(self, show):
        tag = '{% entry_form "link" sigs kep=8 release="1.22" item=pr linked=False label="Drop" %}'
        html = show(tag, sigs=["apps", "node"], pr=Ref(CODE, 71))
        assert ("<details" in html, ">Drop</button>" in html) == (False, True)
        assert f'name="item" value="{CODE}#71"' in html
        assert 'name="linked" value="False"' in html

    def test_a_form_about_a_sig_is_about_the_one_given(self, show):
        html = show('{% entry_form "soft_freeze" "node" day=day %}', day=date(2021, 6, 30))
        assert '<input type="hidden" name="sig" value="node">' in html
        assert 'name="day" value="2021-06-30"' in html

    def test_others_and_the_past_get_nothing(self, show):
        assert show(self.ALL, "stef_storage") == ""
        assert show(self.ALL, query={"as_of": "2021-06-01"}) == ""

    def test_the_anonymous_get_only_the_hint(self, show):
        html = show(self.ALL, None)
        assert ("Sign in</a> to add notes" in html, "<form" in html) == (True, False)

    def test_rights_are_looked_up_once_a_page(self, show, django_assert_num_queries):
        show(self.NOTE)  # a process reads sigs.yaml only once
        with memoizing(), django_assert_num_queries(1):  # for the versions
            show(self.NOTE * 5)


class TestConfirming:
    def test_a_snooze_names_its_item_and_day_and_needs_one_ahead(self, lead, project):
        project.load(pull(7, "2021-06-01"))

        def snooze(until):
            values = {"item": "7", "until": until, "next": "/help/"}
            return lead.post("/entries/add/snooze/", values, follow=True).text

        assert "Choose a day after today" in snooze(clock.now().date().isoformat())
        assert saved() == []
        page = snooze("2199-01-05")
        assert "#7 · Snoozed it until 5 Jan 2199" in page
        assert "/entries/undo/1/" in page  # the button that takes it back

    @pytest.mark.parametrize(("login", "doubted"), [("Ana_Author", False), ("ana_auhtor", True)])
    def test_a_login_that_nothing_names_is_doubted(self, lead, read, login, doubted):
        add(lead, "wrangler", login=login)
        assert ("spelt right" in read("/help/")) is doubted
        assert ("spelt right" in read(f"/people/{login}/")) is doubted
