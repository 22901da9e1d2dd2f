"""Invent the community repository, which lists the SIGs."""

from datetime import datetime

import yaml

from sigtrack.demo.git import CommitLog
from sigtrack.demo.hub import SUBPROJECT_REPO
from sigtrack.demo.people import NETWORK, NODE, SIGS, STORAGE, Team, full_name

_RAW = "https://raw.githubusercontent.com"
_SUBPROJECTS = {NODE: (SUBPROJECT_REPO, "example-sigs/node-doctor")}
_MEETINGS = {
    NODE: (
        ("Main SIG Meeting", "Tuesday", "10:00", "weekly"),
        ("Weekly CI/Triage Meeting", "Wednesday", "10:00", "weekly"),
    ),
    STORAGE: (
        ("Regular SIG Meeting", "Thursday", "9:00", "biweekly starting Thursday June 7, 2018"),
    ),
    NETWORK: (("SIG Network Meeting", "Wednesday", "9:00", "bi-weekly"),),
}
_THERMAL_MEETING = ("Thermal Agent Meeting", "Monday", "8:00", "weekly")


def community_history(founded: datetime) -> CommitLog:
    history = CommitLog()
    text = yaml.safe_dump({"sigs": [_entry(team) for team in SIGS]}, sort_keys=False)
    history.commit(founded, NODE.chair, "List the SIGs", {"sigs.yaml": text})
    return history


def _entry(team: Team) -> dict[str, object]:
    chair, tech_lead = ({"github": login, "name": full_name(login)} for login in team.approvers[:2])
    return {
        "dir": f"sig-{team.sig}",
        "name": team.sig.title(),
        "label": team.sig,
        "leadership": {"chairs": [chair], "tech_leads": [tech_lead]},
        "subprojects": list(map(_subproject, _SUBPROJECTS.get(team, ()))),
        "meetings": [_meeting(*each) for each in _MEETINGS[team]],
    }


def _subproject(repo: str) -> dict[str, object]:
    meets = {"meetings": [_meeting(*_THERMAL_MEETING)]} if repo == SUBPROJECT_REPO else {}
    return {"name": repo.partition("/")[2], "owners": [f"{_RAW}/{repo}/main/OWNERS"], **meets}


def _meeting(description: str, day: str, time: str, frequency: str) -> dict[str, str]:
    when = {"day": day, "time": time, "tz": "PT (Pacific Time)", "frequency": frequency}
    return {"description": description, **when}
