from icalendar import Calendar

from sigtrack.domain.entries import SoftFreeze
from tests.invented import at
from tests.project import enter, sync_git


def test_the_feed_has_each_deadline_and_only_the_sigs_own_soft_freeze(project, client):
    sync_git()
    enter("2021-05-01", SoftFreeze(sig="node", release="1.22", day="2021-06-24"))

    def events(sig):
        feed = Calendar.from_ical(client.get(f"/sig/{sig}/deadlines.ics").content)
        return {str(event["summary"]): event.start for event in feed.events}

    assert events("node")["1.22 code freeze"] == at("2021-07-09T01:00")
    assert events("node")["1.22 soft freeze"] == at("2021-06-25T12:00")
    assert events("node").keys() - events("storage").keys() == {"1.22 soft freeze"}
