"""What must hold for any history."""

from datetime import timedelta

import pytest
from django.forms import model_to_dict
from hypothesis import given, settings
from hypothesis import strategies as st

from sigtrack.store import models
from tests.fakehub import FAULTS
from tests.invented import at
from tests.project import export, numbers, sync_git
from tests.sampling import for_all
from tests.sync.polling import Poller, load, load_whole, reports, reports_of_loading, rolled_back
from tests.sync.strategies import START, moments, projects, records

END = START + timedelta(days=30)
sigs = st.sampled_from(["node", "all"])
# When it ran, how many steps it got through, and what went wrong on the way.
interrupted_syncs = st.tuples(moments, st.integers(0, 12), st.none() | st.sampled_from(FAULTS))


@pytest.fixture(autouse=True)
def _schedule(project):
    sync_git()


def every_row():
    tables = (models.Item, models.Event, models.Span, models.Presence, models.Coverage)
    return [[model_to_dict(row) for row in table.objects.order_by("pk")] for table in tables]


@settings(max_examples=20)
@given(projects(), st.lists(interrupted_syncs, max_size=3), moments, sigs)
@pytest.mark.slow
def test_polling_in_interrupted_steps_equals_loading(hub, configure, stories, syncs, as_of, sig):
    configure(sigs=sig)
    hub.replace(records(stories))
    with rolled_back():
        poller = Poller()
        for hub.now, steps, fault in sorted(syncs, key=lambda sync: sync[0]):
            if fault:
                hub.fail(fault, after=steps // 2)
            poller.start()
            for _ in range(steps):
                poller.step()
            hub.heal()
        hub.now = END
        poller.sync()
        for moment in (as_of, END):
            assert reports(moment, sig) == reports_of_loading(records(stories), moment, sig)


@for_all(projects(), moments, everyday=6, slow=25)
def test_loading_again_or_loading_an_earlier_archive_changes_nothing(stories, earlier):
    with rolled_back():
        load(records(stories))
        before = every_row()
        assert load(records(stories)).changed == 0
        assert load(records(stories, until=earlier)).changed == 0
        assert every_row() == before


@for_all(projects(), moments, sigs, everyday=6, slow=25)
def test_later_events_never_change_an_earlier_report(stories, as_of, sig):
    then = reports_of_loading(records(stories, until=as_of), as_of, sig)
    assert reports_of_loading(records(stories), as_of, sig) == then


@for_all(projects(), moments, sigs, everyday=4, slow=12)
def test_each_burndown_point_is_the_length_of_its_list(stories, as_of, sig):
    as_of += timedelta(weeks=1)  # the cycle has begun by then
    with rolled_back():
        load_whole(records(stories))
        points = export("burndown", sig, release="1.22", as_of=as_of)["points"]
        assert points
        for point in points:
            then = [
                record["type"]
                for record in records(stories, until=at(point["at"]))
                if (record["state"], record["milestone"]) == ("open", "v1.22")
                and (sig == "all" or "sig/node" in record["labels"])
            ]
            assert (point["prs"], point["issues"]) == (then.count("pr"), then.count("issue"))
        for point in points[::-4]:
            left = export("burndown", sig, release="1.22", as_of=point["at"])
            assert (point["prs"], point["issues"]) == (
                len(left["pull_requests"]),
                len(left["issues"]),
            )


@for_all(projects(), moments, moments, sigs, everyday=6, slow=25)
def test_the_weekly_table_adds_up(stories, one, other, sig):
    since, as_of = sorted((one, other))
    with rolled_back():
        load_whole(records(stories))
        week = export("weekly", sig, since=since, as_of=as_of)
        before, after = (export("triage", sig, as_of=t)["pull_requests"] for t in (since, as_of))
    came = sum(len(week[cell]) for cell in ("created", "reopened", "labeled"))
    went = sum(len(week[cell]) for cell in ("closed", "merged", "unlabeled"))
    assert (week["open_before"], numbers(week["open"])) == (len(before), numbers(after))
    assert len(before) + came - went == len(after)
