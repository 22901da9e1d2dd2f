"""A KEP's forms open with what holds, and a changed decision counts from when it changed."""

import pytest

from sigtrack.domain import entries
from tests.feature import board_row
from tests.project import all_entries, enter, export

KEP = {"kep": 100, "release": "1.22"}
PAGE, PLAN = "/keps/100/?release=1.22", "/sig/node/plan/?release=1.22"


def status(moment):
    row = board_row(moment)
    return row["status"], row["next_step"], row["overridden_by"]


def plan():
    said = [entry.content for entry in all_entries() if not entry.retracted_at][-1]
    return said.decision, said.reason, said.priority, said.approver


def test_a_reason_is_corrected_on_every_date_and_a_status_from_now(chair):
    said = entries.StatusOverride(**KEP, status="tracked", reason="Fnie.")
    entry = enter("2021-06-01", said, "tao_lead")
    chair.opens(PAGE, on="2021-06-10").form("Edit").send(reason="Fine.")
    page = chair.opens(PAGE, on="2021-06-20").form("Edit").send(status="at_risk", reason="Away.")
    assert [status("2021-06-05"), status("2021-06-15"), status("now")] == [
        ("tracked", "Fine.", "tao_lead"),
        ("tracked", "Fine.", "tao_lead"),
        ("at_risk", "Away.", "cleo_chair"),
    ]
    page.form("Undo", "/undo/").send()
    assert (status("now"), [x.id for x in all_entries()]) == (status("2021-06-05"), [entry.id])


def test_a_wrangler_is_corrected_on_every_date_but_handed_over_from_now(chair):
    enter("2021-06-01", entries.Wrangler(**KEP, login="wrne"))
    chair.opens(PAGE, on="2021-06-10").form("Edit").send(login="wren")
    form = chair.opens(PAGE, on="2021-06-20").form("Set the wrangler")
    assert form.values["login"] == "wren"
    form.send(login="noor")
    assert [board_row(x)["wrangler"] for x in ("2021-06-05", "now")] == ["wren", "noor"]


def test_a_replaced_entry_cannot_be_given_a_decision_that_would_not_count(chair):
    old = enter("2021-06-01", entries.StatusOverride(**KEP, status="tracked", reason="A"))
    enter("2021-06-02", entries.StatusOverride(**KEP, status="waiting", reason="B"))
    assert (
        "has replaced this one" in chair.opens(PAGE).form("Edit", old.id).send(status="moved").text
    )


@pytest.mark.parametrize("how", ["Enter an exception", "Edit", "a stored entry"])
def test_approving_a_pending_exception_keeps_its_dates(chair, how):
    asked = {"freeze": "code", "until": "2021-07-14", "url": "https://example.org/x"}
    enter("2021-06-10", entries.ExceptionEntry(**KEP, **asked, status="pending"))
    if how == "a stored entry":
        enter("2021-06-20", entries.ExceptionEntry(**KEP, freeze="code", status="approved"))
    else:
        form = chair.opens(PAGE).form(how)
        assert (form.values["until"], form.values["status"]) == ("2021-07-14", "pending")
        form.send(status="approved")
    [held] = board_row("now")["exceptions"]
    assert (held["status"], held["until"], held["thread"]) == ("approved", *[*asked.values()][1:])
    assert (held["requested_on"], board_row("2021-06-15")["exceptions"][0]["status"]) == (
        "2021-06-10",
        "pending",
    )


def test_the_outcome_form_opens_on_what_holds_and_offers_only_what_it_takes(chair):
    def form():
        return chair.opens("/sig/node/retro/?release=1.22").form("Correct the outcome")

    assert form().values["outcome"] == ""
    for outcome in form().options["outcome"][1:]:
        assert form().send(outcome=outcome, reason=f"It {outcome}.").status == 200
        assert (form().values["outcome"], form().values["reason"]) == (outcome, f"It {outcome}.")
        assert export("retro", release="1.22")["keps"][0]["outcome"] == outcome


def test_accepting_a_declined_kep_drops_the_reason_for_declining(chair):
    enter("2021-06-01", entries.PlanDecision(**KEP, decision="declined", reason="No bandwidth"))
    chair.opens(PLAN).form("Change").send(decision="accepted")
    assert plan() == ("accepted", None, None, None)


def test_an_old_accept_erases_nothing_that_was_set_since(chair):
    old = chair.opens(PLAN).form("Accept")
    chair.opens(PLAN).form("Decide").send(priority="high", approver="abe_approver")
    assert "saved already" in old.send().message
    assert plan() == ("accepted", None, "high", "abe_approver")

    chair.opens(PLAN).form("Change").send(decision="declined", reason="No bandwidth")
    refused = old.send()
    assert (refused.status, "No bandwidth" in refused.text, plan()[0]) == (409, True, "declined")


def test_a_field_that_the_form_showed_can_be_cleared(chair):
    enter("2021-06-01", entries.PlanDecision(**KEP, decision="accepted", priority="high"))
    chair.opens(PLAN).form("Change").send(priority="")
    assert plan() == ("accepted", None, None, None)


def test_a_stale_form_for_several_keps_overwrites_none(chair):
    forms = chair.opens("/sig/node/keps/").forms
    old = next(form for form in forms if form.label == "Set the wrangler")
    chair.opens(PAGE).form("Set the wrangler").send(login="noor")
    assert (old.send(kep="100", login="wren").status, board_row("now")["wrangler"]) == (409, "noor")


def test_changing_only_the_reason_in_any_form_corrects_the_entry(chair):
    entry = enter("2021-06-01", entries.StatusOverride(**KEP, status="tracked", reason="Fnie."))
    chair.opens("/sig/node/keps/").form("Override the status", "kep=100").send(reason="Fine.")
    assert ([x.id for x in all_entries()], status("2021-06-05")[1]) == ([entry.id], "Fine.")
