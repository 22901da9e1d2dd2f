"""An editor who works through the pages, at whatever time a test chooses."""

from tests.feature import code_pull, kep_files, tracking_issue
from tests.invented import at
from tests.project import SIGS_YAML, polled, sync_git
from tests.web.people import sign_in
from tests.web.tabs import Tab

TRIAGE = '  - {description: Triage, day: Thursday, time: "9:00", tz: UTC, frequency: weekly}\n'


class Chair:
    """The chair leads SIG Node, which meets on Tuesdays at 17:00 UTC and triages on Thursdays."""

    def __init__(self, project, client):
        project.enhancements.commit("2021-05-05", kep_files())
        sigs = SIGS_YAML.replace("- dir: sig-storage", f"{TRIAGE}- dir: sig-storage")
        project.community.commit("2020-01-01T01:00", {"sigs.yaml": sigs})
        sync_git()
        project.load(tracking_issue(), code_pull(1))
        polled("2021-01-01", "2021-12-01")
        self.client, self.now = client, at("2021-06-21")
        sign_in(client, "cleo_chair")

    def opens(self, path="/sig/node/", on=None):
        self.now = at(on) if on else self.now
        return Tab(self.client, path)
