"""What puts an item on a person's page, and what takes it off."""

import pytest

from benchmarks import my_work
from sigtrack import clock
from sigtrack.domain.entries import Availability, Snooze
from sigtrack.domain.mentions import asked_in
from sigtrack.domain.prow import cut_comment
from sigtrack.sync import archives
from tests.invented import (
    AUTHOR,
    CODE,
    assigned,
    comment,
    event,
    issue,
    labeled,
    pull,
    repo_file,
    review,
)
from tests.project import all_entries, enter, export, numbers, sync_git
from tests.shared_data import needs_real_data
from tests.web.people import sign_in

ME, OPENED, NOW = "rae_reviewer", "2021-06-10", "2021-06-30"
ROBOT = "k8s-ci-robot"
CC = comment("2021-06-20", AUTHOR, f"/cc @{ME}")
FILES = {"files": ["pkg/a.go"], "changed_files": 1}
OWNERS = repo_file("OWNERS", f"approvers: [abe_approver]\nreviewers: [{ME}, ron_reviewer]\n")
SEEN = issue(99, OPENED, *(comment("2021-06-25", x) for x in (ME, "ron_reviewer", "abe_approver")))


def mine(login=ME, **options):
    return export("person", person=login, **{"as_of": NOW} | options)


def row(number=1):
    return next(x for x in export("triage", as_of=NOW)["pull_requests"] if x["number"] == number)


def queue(key):
    return next(x["rows"] for x in export("queues", as_of=NOW)["queues"] if x["key"] == key)


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("@ann PTAL", "ann"),
        ("@ann @Bo-b could you have a look", "ann bo-b"),
        ("cc @ann", "ann"),
        ("@ann", "ann"),
        ("Hi @ann, it is rebased. Is that all?", "ann"),
        ("It may be a race. What do you think, @ann?", "ann"),
        ("Leaving the lgtm to @ann", "ann"),
        ("Thanks @ann! Could you also see to the docs?", "ann"),
        ("Thanks @ann. @bob can you approve?", "bob"),
        ("/hold until @ann has had a look, please", "ann"),
        ("@ann friendly reminder", "ann"),
        ("@ann I've addressed your comments", "ann"),
        ("Waiting for @ann to review", "ann"),
        ("Thanks @ann!", ""),
        ("@ann thank you for the fix", ""),
        ("Thank you @ann. Why did nobody see this before?", ""),
        ("Is this the case that I discussed with @ann?", ""),
        ("Does @ann's change cover it?", ""),
        ("@ann pointed this out last week.", ""),
        ("FYI @ann", ""),
        ("> @ann PTAL\n\nDone.", ""),
        ("```\n@ann PTAL\n```", ""),
        ("Should it say `@ann`?", ""),
        ("<!-- @ann PTAL -->", ""),
        ("Can you mail ann@example.com, or read https://blog.example/@ann?", ""),
        ("@example/reviewers PTAL", ""),
    ],
)
def test_a_comment_asks_only_whom_it_asks_and_what_is_stored_of_it_asks_the_same(text, asked):
    assert list(asked_in(text, is_of_a_pull=True)) == asked.split()
    assert list(asked_in(cut_comment(text), is_of_a_pull=True)) == asked.split()


def test_polling_keeps_commands_and_the_lines_that_name_someone():
    said = "A long story.\r\n> @bob said so\r\n@ann PTAL\r\nMore.\r\n/hold"
    assert cut_comment(said) == "@ann PTAL\n/hold"


ASKS = {
    "/cc": [CC],
    "on hold": [labeled("2021-06-11", "do-not-merge/hold"), CC],
    "a review request": [event("2021-06-20", "review_requested", AUTHOR, user=ME)],
    "a question": [comment("2021-06-20", "abe_approver", f"@{ME} is this safe?")],
    "a retest since": [CC, comment("2021-06-21", ME, "/retest")],
    "again": [CC, comment("2021-06-21", ME), comment("2021-06-22", AUTHOR, f"@{ME} PTAL")],
}
NO_ASKS = {
    "thanks": [comment("2021-06-20", AUTHOR, f"Thanks @{ME}")],
    "thanks for a remark": [
        comment("2021-06-19", ME),
        comment("2021-06-20", AUTHOR, f"Thank you @{ME}!"),
    ],
    "a robot": [comment("2021-06-20", ROBOT, f"@{ME}: can you look?")],
    "Prow's pick": [event("2021-06-20", "review_requested", ROBOT, user=ME)],
    "answered": [CC, comment("2021-06-21", ME)],
    "reviewed": [CC, review("2021-06-21", ME)],
    "stepped back": [CC, comment("2021-06-21", ME, "/uncc")],
    "let off": [CC, comment("2021-06-21", AUTHOR, f"/uncc @{ME}")],
    "removed": [CC, event("2021-06-21", "review_request_removed", ROBOT, user=ME)],
    "closed since": [CC, event("2021-06-21", "closed"), event("2021-06-22", "reopened")],
    "later": [comment("2021-07-02", AUTHOR, f"/cc @{ME}")],
    "content": [comment("2021-06-20", ME, "/lgtm"), comment("2021-06-21", AUTHOR)],
}


def test_being_asked_puts_it_on_the_page_until_they_answer_or_step_back(project):
    cases = list((ASKS | NO_ASKS).items())
    project.load(*(pull(n, OPENED, *events) for n, (_, events) in enumerate(cases, start=1)))
    shown = mine()["to_review"]
    assert {cases[x["number"] - 1][0] for x in shown} == set(ASKS)
    assert all(x["waiting_on"] != [ME] or x["came_by"] for x in shown)
    assert row(1)["asked"] == [{"login": ME, "by": AUTHOR, "at": CC["at"], "how": "cc"}]
    assert row(1)["waiting_on"] == []


def test_the_authors_answer_calls_back_whoever_spoke_even_on_hold(project):
    held, said = labeled("2021-06-11", "do-not-merge/hold"), comment("2021-06-12", ME)
    long_ago = comment("2021-01-02", ME), comment("2021-01-03", AUTHOR)
    project.load(
        pull(1, OPENED, held, said, comment("2021-06-13", AUTHOR)),
        pull(2, OPENED, held, said, comment("2021-06-13", AUTHOR, "/retest")),
        pull(3, OPENED, said, comment("2021-06-13", AUTHOR), draft=True),
        pull(4, "2021-01-01", *long_ago, comment("2021-06-13", "olga_other")),
    )
    [shown] = mine()["to_review"]
    assert (shown["number"], shown["reason"], shown["asked"]) == (
        1,
        f"{AUTHOR} has answered. On hold",
        [],
    )


@pytest.mark.parametrize(
    ("said", "lane"),
    [("/retest", "waiting_on_author"), ("Fixed now.\n/retest", "waiting_on_reviewer")],
)
def test_a_bare_retest_is_no_reply(project, said, lane):
    reply = comment("2021-06-13", AUTHOR, cut_comment(said))
    project.load(pull(1, OPENED, review("2021-06-12", ME), reply))
    assert row()["lane"] == lane
    assert row()["waiting_since"][:10] == ("2021-06-12" if said == "/retest" else "2021-06-13")


@pytest.mark.parametrize("since", ["2021-06-19", "2021-06-20"])
def test_a_last_look_given_as_a_date_takes_in_all_of_that_day(project, since):
    project.load(pull(1, OPENED, CC))
    [shown] = mine(since=since, as_of="2021-06-20T23:00:00Z")["to_review"]
    assert shown["is_new"]


def test_an_author_is_told_that_their_reviewer_is_away_and_whom_to_try(project):
    project.load(OWNERS, SEEN, pull(1, OPENED, assigned("2021-06-20", ME), CC, **FILES))
    enter("2021-06-25", Availability(login=ME, back_on="2021-07-20"), ME)
    [own] = (x for x in mine(AUTHOR)["waiting_on_others"] if x["number"] == 1)
    [queued] = queue("unattended")
    assert own["reason"].startswith(queued["reason"])
    assert own["command"] == queued["command"]


def test_a_filter_on_the_page_shows_and_a_mistyped_login_is_questioned(project, read, client):
    project.load(pull(1, OPENED, CC))
    assert "only those that match zzz" in read(f"/people/{ME}/", as_of=NOW, q="zzz")
    asked = {"person": "rae_reveiwer", "format": "text"}
    assert "spelt right?" in client.get("/api/v1/sigs/node/person", asked).text


def test_what_is_lively_and_small_leads_and_what_is_silent_folds_away(project, read):
    def asked(number, day, size, build=pull):
        labels = ["sig/node", f"size/{size}"]
        return build(number, "2021-04-01", comment(day, AUTHOR, f"/cc @{ME}"), labels=labels)

    project.load(
        asked(1, "2021-06-10", "XS"),
        asked(2, "2021-06-28", "XXL"),
        asked(3, "2021-06-28", "S"),
        asked(4, "2021-05-01", "S"),
        asked(5, "2021-06-29", "S", issue),
    )
    report = mine(since="2021-06-27")
    assert [(x["number"], x["size"], x["is_new"]) for x in report["to_review"]] == [
        (3, "S", True),
        (2, "XXL", True),
        (1, "XS", False),
        (5, "S", True),
    ]
    assert numbers(report["gone_silent"]) == [4]
    page = read(f"/people/{ME}/", as_of=NOW)
    assert f"{AUTHOR} asked with /cc" in page
    assert "Silent for a month 1" in page
    assert "Invented change 4" in read(f"/people/{ME}/", as_of=NOW, list="silent")


def test_a_snooze_moves_it_to_a_list_of_its_own(project):
    project.load(pull(1, OPENED, CC), pull(2, OPENED))
    for number, by in ((1, "cleo_chair"), (2, ME)):
        enter("2021-06-25", Snooze(repo=CODE, number=number, until="2021-07-09"), by)
    assert (mine()["to_review"], numbers(mine()["snoozed"])) == ([], [1, 2])


def test_an_author_learns_their_place_in_the_queue_or_whom_to_ask(project, read):
    sooner = comment("2021-06-28", "olga_other", f"/cc @{ME}")
    project.load(
        OWNERS,
        SEEN,
        pull(1, OPENED, CC, **FILES),
        pull(2, OPENED, sooner, author="olga_other"),
        pull(3, "2021-06-20", **FILES),
    )
    own = {x["number"]: x for x in mine(AUTHOR)["waiting_on_others"]}
    assert f"Number 2 of 2 in {ME}’s queue." in own[1]["reason"]
    assert own[3]["command"] == next(x["command"] for x in queue("unassigned") if x["number"] == 3)
    assert f"2 of 2 in {ME}’s queue" in read(f"/items/{CODE}/1/", as_of=NOW)


def test_an_owner_is_offered_a_few_live_pull_requests_that_nobody_has(project):
    project.load(
        OWNERS,
        *(pull(n, f"2021-06-2{n}", **FILES) for n in range(1, 6)),
        pull(6, "2021-06-27", assigned("2021-06-27", "ron_reviewer"), **FILES),
        pull(7, "2021-06-28", author=ME, **FILES),
        pull(8, "2021-01-01", **FILES),
    )
    assert [x["number"] for x in mine()["could_take"]] == [5, 4, 3]
    assert mine("nia_newcomer")["could_take"] == []


def test_only_a_reviewer_of_the_last_month_is_reviewing(project):
    def reviewed(number, day):
        said = review(day, ME), comment("2021-06-21", AUTHOR)
        return pull(number, "2020-09-01", *said, **FILES)

    project.load(OWNERS, SEEN, reviewed(1, "2021-06-20"), reviewed(2, "2020-09-20"))
    agenda = {x["key"]: x["points"] for x in export("meeting", as_of=NOW)["agenda"]}
    assert numbers(agenda["no-active-assignee"]) == numbers(queue("unassigned")) == [2]
    assert numbers(queue("reviewed-unassigned")) == [1]


def test_lists_lead_with_what_is_alive_and_sort_by_the_wait(project, client):
    project.load(pull(1, "2021-01-01"), pull(2, "2021-06-20"), pull(3, "2021-06-10"))

    def order(**options):
        found = client.get("/api/v1/sigs/node/triage", {"as_of": NOW} | options).json()
        return [x["number"] for x in found["pull_requests"]]

    assert (order(), order(sort="waited")) == ([3, 2, 1], [1, 3, 2])


def test_whoever_the_author_asked_is_suggested_first(project):
    asked = comment("2021-06-20", AUTHOR, "/cc @cam_chosen")
    project.load(OWNERS, SEEN, pull(1, OPENED, asked, **FILES))
    assert queue("unassigned")[0]["command"] == "/assign @cam_chosen"


def test_who_has_room_leads_with_those_who_can_review_the_open_work(project, configure):
    configure(file={"repos": {CODE: {"sigs": ["node"]}}})
    folders = (
        repo_file(f"{name}/OWNERS", f"approvers: [{login}]\n")
        for name, login in (("zh", "tao_translator"), ("ja", "jun_translator"))
    )
    work = (pull(n, OPENED, assigned(OPENED, ME), **FILES) for n in range(1, 9))
    spoke = issue(98, OPENED, comment("2021-06-25", "tao_translator"))
    project.load(OWNERS, *folders, SEEN, spoke, *work, pull(9, OPENED, files=["zh/a.md"]))
    assert [(x["login"], x["can_review"]) for x in export("reviewers", as_of=NOW)["reviewers"]] == [
        ("abe_approver", 9),
        ("ron_reviewer", 9),
        (ME, 9),
        ("tao_translator", 1),
    ]


@pytest.mark.parametrize("said", [{"back_on": "2021-07-05"}, {"most_reviews": 0}])
def test_suggestions_pass_over_whoever_is_away_or_full(project, said):
    project.load(OWNERS, SEEN, pull(1, "2021-06-20", **FILES))
    for login in ("abe_approver", ME):
        enter("2021-06-25", Availability(login=login, **said), login)
    assert queue("unassigned")[0]["command"] == "/assign @ron_reviewer"
    assert mine()["could_take"] == []
    assert bool(mine(as_of="2021-07-05")["could_take"]) is ("back_on" in said)


def test_anyone_signed_in_can_give_their_own_availability_and_nobody_elses(project, client):
    sync_git()
    sign_in(client, "Nia_Newcomer")
    for login, status in (("nia_newcomer", 302), (ME, 403)):
        sent = client.post("/entries/add/availability/", {"login": login, "most_reviews": 2})
        assert sent.status_code == status
    assert [x.content.login for x in all_entries()] == ["nia_newcomer"]


@pytest.mark.parametrize(
    ("events", "is_theirs", "state"),
    [
        ([], True, "in_review"),
        ([comment("2021-06-21", ME, "/lgtm")], False, "in_review"),
        ([review("2021-06-21", ME)], False, "in_review"),
        ([review("2021-06-21", ME), comment("2021-06-22", AUTHOR)], True, "in_review"),
        ([review("2021-06-21", ME), comment("2021-06-22", ME, "/uncc")], False, "unassigned"),
    ],
)
def test_an_api_review_is_theirs_until_they_have_done_their_part(project, events, is_theirs, state):
    aliases = f"aliases:\n  api-approvers: [abe_approver]\n  api-reviewers: [{ME}]\n"
    project.load(
        repo_file("OWNERS_ALIASES", aliases),
        pull(1, OPENED, labeled(OPENED, "api-review"), CC, *events, **FILES),
    )
    assert bool(mine()["api_reviews"]) is is_theirs
    assert export("api-review", as_of=NOW)["pull_requests"][0]["state"] == state


def test_prows_notice_outranks_an_approving_review(project):
    notice = comment("2021-06-21", ROBOT, "[APPROVALNOTIFIER] NOT APPROVED\n- **[OWNERS](u)**")
    said = assigned(OPENED, "abe_approver"), review("2021-06-20", "abe_approver", "approved")
    project.load(OWNERS, pull(1, OPENED, labeled(OPENED, "lgtm"), *said, notice, **FILES))
    assert (row()["waiting_on"], row()["command"]) == (["abe_approver"], "/approve")


@pytest.mark.parametrize(
    ("verdict", "turn"),
    [
        ("PullRequest is missing sufficient approving GitHub review(s)", ME),
        ("Needs acked label.", "A maintainer"),
        ("Needs approved, lgtm labels.", "Prow"),
    ],
)
def test_a_verdict_of_tide_that_needs_a_person_is_their_turn(project, verdict, turn):
    labels, tide = ["sig/node", "lgtm", "approved"], f"Not mergeable. {verdict}"
    project.load(pull(1, OPENED, assigned(OPENED, ME), labels=labels, tide=tide))
    assert row()["turn"] == turn


def test_a_missing_sign_off_is_the_authors(project):
    project.load(pull(1, OPENED, labels=["sig/node", "lgtm", "approved", "dco-signoff: no"]))
    assert (row()["turn"], row()["next_step"]) == (AUTHOR, "Sign off its commits")


@pytest.mark.parametrize(
    ("words", "found"),
    [(f"turn:{ME}", [3]), (f"mentions:{ME}", [1, 2]), (f"review-requested:@{ME}", [1, 4])],
)
def test_the_filter_knows_turns_mentions_and_requests(project, words, found):
    project.load(
        pull(1, OPENED, CC),
        pull(2, OPENED, *NO_ASKS["thanks"]),
        pull(3, OPENED, assigned(OPENED, ME)),
        pull(4, OPENED, *NO_ASKS["Prow's pick"]),
    )
    report = export("triage", as_of=NOW, q=words)
    assert (numbers(report["pull_requests"]), report["filter_notes"]) == (found, [])


@pytest.mark.slow
@needs_real_data
def test_on_kueue_the_page_foretells_a_third_of_the_next_reviews(db):
    archives.load(my_work.ARCHIVE, clock.now())
    found = my_work.replay()
    assert found["on the page"] >= found["next reviews"] / 3
    assert found["in its first five"] >= 0.27 * found["next reviews"]
    assert found["rows"] <= 12 * found["pages"]
    assert found["of those, on it"] >= 0.95 * found["live /cc"] > 0
