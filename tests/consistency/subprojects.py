"""The figures that a subproject shows in more than one place, written as in `elsewhere.py`."""

from collections import Counter

from tests.consistency import elsewhere
from tests.consistency.elsewhere import items, numbers, refs

_OUTCOMES = ("shipped", "missed", "unknown", "in_progress")
FIGURES = [elsewhere.turns, elsewhere.kep_counts]


def figure(find):
    FIGURES.append(find)
    return find


@figure
def open_items(v):
    if v["triage"]["coverage"]["state"] == "unknown":
        return
    yield "open pull requests", {
        v.url("triage"): len(v["triage"]["pull_requests"]),
        v.url("weekly"): v["weekly"]["totals"]["open"],
        v.url("meeting"): next((x["open"] for x in v["meeting"]["trend"][-1:]), None),
    }  # fmt: skip
    whole = v.but(repo=None, release=None)
    ours = [x for x in items(whole["triage"]) if x["repo"] == v.query["repo"]]
    yield "open items", {
        place.url("triage"): {(x["number"], x["lane"], *x["waiting_on"]) for x in rows}
        for place, rows in ((v, items(v["triage"])), (whole, ours))
    }  # fmt: skip


def _totals(retro):
    """Return the retro's figures under the names that Trends gives them."""
    planned, outcomes = retro["planned"], Counter(row["outcome"] for row in retro["planned"])
    totals = {x: outcomes[x] for x in _OUTCOMES} | {
        "planned": len(planned),
        "carried_over": sum(bool(row["carried_from"]) for row in planned),
    }
    of_plan = totals if retro["plan"] else dict.fromkeys(totals)
    of_git = {x: None if retro[x] is None else len(retro[x]) for x in ("merged", "unplanned")}
    return of_plan | of_git | {"pace": retro["pace"]}


@figure
def releases(v):
    """What is unknown in Trends is unknown in the retro too."""
    for row in v.crawl.some(v["trends"]["rows"]):
        its = v.but(release=row["release"])
        for key, total in _totals(its["retro"]).items():
            yield f"{key} in {row['release']}", {
                v.url("trends"): [row[key]],
                its.url("retro"): [total],
            }  # fmt: skip


@figure
def carried_over(v):
    """What one retro hands on, the next one has received, unless it has since let it go."""
    retro = v["retro"]
    for release in {row["carried_from"] for row in retro["planned"]} - {None}:
        before = v.but(release=release)
        left = [*before["retro"]["planned"], *before["retro"]["taken_out"]]
        yield f"from {release}", {
            v.url("retro"): refs(retro["planned"], carried_from=release),
            before.url("retro"): refs(left, carried_to=retro["release"]) & refs(retro["planned"]),
        }  # fmt: skip


@figure
def plan(v):
    retro, burndown = v["retro"], v["burndown"]
    for key in ("release", "plan", "remark", "deadlines"):
        yield key, {v.url("retro"): [retro[key]], v.url("burndown"): [burndown.get(key)]}
    if retro["unplanned"] is not None:
        yield "unplanned", {
            f"{v.url('retro')}#unplanned": numbers(retro["unplanned"]),
            f"{v.url('retro')}#merged": numbers(retro["merged"], planned_as=None),
        }  # fmt: skip
    if burndown["prs_left"] is None:
        return
    for name, key in (("prs", "pull_requests"), ("issues", "issues")):
        yield f"{name} left", {
            f"{v.url('burndown')}#days": next(
                (x["remaining"] for x in (burndown["series"][name] or ())[-1:]), None
            ),
            f"{v.url('burndown')}#{key}": len(burndown[key]),
            v.url("burndown"): burndown[f"{name}_left"],
        }  # fmt: skip
        if (left := v["meeting"].get("plan_left")) and burndown["left_at"] == burndown["as_of"]:
            yield name, {v.url("meeting"): left[name], v.url("burndown"): burndown[f"{name}_left"]}
    # The burndown also has the pull requests that the planned issues bring.
    then = v.but(as_of=burndown["left_at"], release=None)
    planned, pulls = refs(retro["planned"]), refs(burndown["pull_requests"])
    yield "planned and open", {
        v.url("burndown"): refs(burndown["issues"]) | (pulls & planned),
        then.url("triage"): refs(items(then["triage"])) & planned,
    }  # fmt: skip


@figure
def meeting_figures(v):
    meeting, queues = v["meeting"], {x["key"]: x["rows"] for x in v["queues"]["queues"]}
    yield "release blockers", {
        v.url("meeting"): meeting["release_blockers"],
        v.url("triage"): len(refs(items(v["triage"]), release_blocker=True)),
    }  # fmt: skip
    bugs = (meeting["issues"] or {}).get("bugs")
    yield "bugs", {v.url("meeting"): bugs, v.url("queues"): len(queues["bugs"])}


@figure
def kep_rows(v):
    """A KEP's page has the board's row, and its code is in the release unless it came too late."""
    merged = v["retro"]["merged"]
    for row in v.crawl.some(v["keps"]["keps"]):
        its = v.but(kep=row["number"], folder=row["folder"], release=row["release"])
        for key in ("status", "stage", "next_step"):
            yield f"{key} of KEP-{row['number']}", {
                v.url("keps"): row[key],
                its.url("kep"): its["kep"]["readiness"][key],
            }  # fmt: skip
        if merged is not None:
            code = set(numbers(row["pull_requests"], role="code", state="merged"))
            then = v.but(as_of=v["burndown"]["left_at"], release=None)
            code -= set(numbers(then["triage"]["pull_requests"]))
            yield f"code of KEP-{row['number']}", {
                v.url("keps"): code,
                v.url("retro"): code.intersection(numbers(merged)),
            }  # fmt: skip


@figure
def backports(v):
    whole = v.but(repo=None, release=None)
    for key in ("backports_owed", "live_branches"):
        yield key, {
            v.url("queues"): v["queues"][key],
            whole.url("queues"): [x for x in whole["queues"][key] if x["repo"] == v.query["repo"]],
        }  # fmt: skip
