"""The figures that show in more than one place. To add one, write a function with `@figure`.

Each yields what it is about, and its value in each place. A place that does not know is left out.
"""

import re
from collections import Counter

from sigtrack.domain.releases import Release
from sigtrack.domain.triage.lanes import Lane, Side

FIGURES = []


def figure(find):
    FIGURES.append(find)
    return find


def check_figures(visit, figures=FIGURES):
    for find in figures:
        for what, values in find(visit):
            known = {place: value for place, value in values.items() if value is not None}
            if len(known) > 1:
                visit.crawl.agree(find.__name__, what, known)


def refs(rows, **having):
    return {(x["repo"], x["number"]) for x in rows if having.items() <= x.items()}


def numbers(rows, **having):
    return sorted(x["number"] for x in rows if having.items() <= x.items())


def staying(board):
    return [row for row in board["keps"] if row["status"] != "moved"]


def items(triage):
    return [*triage["pull_requests"], *triage["issues"]]


def _release(name):
    return Release(*map(int, name.split(".")))


@figure
def pull_requests(v):
    if v["triage"]["coverage"]["state"] == "unknown":
        return
    compared = {row["sig"]: row["open"] for row in v["sigs"]["sigs"]}
    yield "open", {
        v.url("triage"): len(v["triage"]["pull_requests"]),
        v.url("weekly"): v["weekly"]["totals"]["open"],
        v.url("sigs"): compared.get(v.sig, 0) if v.sig != "all" else None,
        v.url("meeting"): next((x["open"] for x in v["meeting"]["trend"][-1:]), None),
    }  # fmt: skip
    for cell, total in v["weekly"]["totals"].items():
        yield cell, {
            v.url("weekly"): total,
            v.url("meeting"): v["meeting"]["week"]["totals"][cell],
            **v.says("slack", rf"\b{cell.capitalize()}: (\d+)(?: \([+-]\d+\)| · [UCM]|$)"),
            **v.says("triage", rf"(\d+) {cell}\b", within=".week"),
        }  # fmt: skip
    then = v.but(as_of=v["weekly"]["since"])
    yield "open at the last meeting", {
        v.url("weekly"): v["weekly"]["open_before"],
        then.url("weekly"): then["weekly"]["totals"]["open"],
    }  # fmt: skip


@figure
def meeting_figures(v):
    meeting, api = v["meeting"], v["api-review"]["pull_requests"]
    queues = {queue["key"]: queue["rows"] for queue in v["queues"]["queues"]}
    yield "release blockers", {
        v.url("meeting"): meeting["release_blockers"],
        v.url("triage"): len(refs(items(v["triage"]), release_blocker=True)),
        **v.says("slack", r"Release blockers: (\d+)"),
    }  # fmt: skip
    yield "need API review", {
        v.url("meeting"): meeting["need_api_review"],
        v.url("api-review"): sum(x["state"] in ("not_requested", "unassigned") for x in api),
        **v.says("slack", r"Need API review: (\d+)"),
    }  # fmt: skip
    yield "snoozed", {
        v.url("meeting"): meeting["snoozed"],
        v.url("triage"): v["triage"]["totals"]["snoozed"],
        v.url("queues"): len(queues["snoozed"]),
    }  # fmt: skip
    for name, rows in {
        "bugs": refs(queues["bugs"]),
        "to_triage": refs(queues["bugs"], lane="triage"),
        "on_tests": refs(queues["failing-tests"], type="issue"),
    }.items():
        said = (meeting["issues"] or {}).get(name)
        yield name, {v.url("meeting"): said, v.url("queues"): len(rows)}
    uncovered = [*queues["unassigned"], *queues["unattended"]]
    yield "no active assignee", {
        v.url("reviewers"): refs(v["reviewers"]["need_a_reviewer"]),
        v.url("queues"): refs(x for x in uncovered if Lane(x["lane"]).side is Side.SIG),
    }  # fmt: skip


@figure
def turns(v):
    rows = {(x["repo"], x["number"]): x for x in items(v["triage"])}
    shown = [(v.url("queues"), x, x["turn"]) for q in v["queues"]["queues"] for x in q["rows"]]
    for section in v["meeting"]["agenda"]:
        if section["key"] not in ("keps", "proposals", "api-review"):
            shown += ((v.url("meeting"), x, x["who"]) for x in section["points"])
    for place, row, turn in shown:
        if own := rows.get((row["repo"], row["number"])):
            yield f"#{row['number']}", {v.url("triage"): own["turn"], place: turn}


@figure
def turns_in_keps(v):
    """A KEP's task for a pull request names the people of that pull request's own row."""
    everyone = v.but(sig="all")
    rows = {(x["repo"], x["number"]): x for x in everyone["triage"]["pull_requests"]}
    for kep in v["keps"]["keps"]:
        own = {x["number"]: rows.get((x["repo"], x["number"])) for x in kep["pull_requests"]}
        for task in (x["task"] for each in kep["checklists"] for x in each["checks"] if x["task"]):
            found = re.match(r"(?:approve|review|triage|unblock|merge) #(\d+)", task["what"])
            if found and (row := own.get(int(found[1]))):
                named = re.findall(r"ask ([\w-]+)", task["what"])
                named += (
                    []
                    if re.match(r"an? |Prow|sig/|the ", task["who"])
                    else task["who"].split(" or ")
                )
                asked = re.findall(r"^/assign @(\S+)", row["command"] or "")
                yield f"KEP-{kep['number']}: {task['what']}", {
                    v.url("keps"): named,
                    everyone.url("triage"): row["waiting_on"][:2] or asked,
                }  # fmt: skip


@figure
def people(v):
    def waiting_on(login, rows):
        of_others = (x for x in rows if (x["author"] or "").lower() != login.lower())
        theirs = (x for x in of_others if login.lower() in map(str.lower, x["waiting_on"]))
        return refs(theirs, snoozed_until=None)

    def asking(login, rows):
        def asks(row):
            return any(
                x["login"] == login.lower() and x["how"] != "assignment" for x in row["asked"]
            )

        of_others = (x for x in rows if (x["author"] or "").lower() != login.lower())
        return refs(filter(asks, of_others), snoozed_until=None)

    for person in v["reviewers"]["reviewers"]:
        yield f"{person['login']}’s turn", {
            v.url("reviewers"): person["their_turn"],
            v.url("triage"): len(waiting_on(person["login"], v["triage"]["pull_requests"])),
        }  # fmt: skip
    everyone, board = v.but(sig="all"), {x["number"]: x for x in v["keps"]["keps"]}
    for login in v.people:
        their = v.but(person=login)
        listed = refs(items(everyone["triage"]))  # their page also has items with no SIG
        needing = [*their["person"]["to_review"], *their["person"]["gone_silent"]]
        yield f"{login}’s turn", {
            their.url("person"): waiting_on(login, needing) & listed,
            everyone.url("triage"): waiting_on(login, items(everyone["triage"])),
        }  # fmt: skip
        yield f"what {login} was asked", {
            their.url("person"): asking(login, needing) & listed,
            everyone.url("triage"): asking(login, items(everyone["triage"])),
        }  # fmt: skip
        for row in their["person"]["keps"]:
            yield f"KEP-{row['number']}", {
                their.url("person"): row["status"],
                v.url("keps"): board.get(row["number"], {}).get("status"),
            }  # fmt: skip


@figure
def kep_counts(v):
    board, meeting = v["keps"], v["meeting"]
    yield "KEPs in the release", {
        v.url("keps"): len(staying(board)),
        v.url("meeting"): meeting["keps"],
        **v.says("keps", r"(\d+) in the release", within="pre"),
        **v.says("slack", r"KEPs at risk: \d+ of (\d+)"),
        **v.but(kind="metrics").says("slack", r"(\d+) in the release"),
    }  # fmt: skip
    for status, count in board["by_status"].items():
        words = status.replace("_", " ")
        yield words, {
            v.url("keps"): count,
            f"{v.url('keps')}#keps": len(numbers(board["keps"], status=status)),
            v.url("meeting"): meeting.get(f"keps_{status}"),
            **v.says("slack", rf"KEPs {words}: (\d+)"),
            **v.but(kind="metrics").says("slack", rf"By status:.*{words} (\d+)"),
        }  # fmt: skip
    for doubt, count in Counter(row["doubt"] for row in board["keps"] if row["doubt"]).items():
        said = v.says("keps", rf"Unknown in (\d+) rows: {re.escape(doubt)}", within="p")
        yield doubt, {f"{v.url('keps')}#keps": count, **said}


@figure
def kep_rows(v):
    board, retro = v["keps"]["keps"], v["retro"]["keps"]
    yield "KEPs and their stages", {
        v.url("keps"): {(x["number"], x["stage"]) for x in board},
        v.url("retro"): {(x["number"], x["stage"]) for x in retro},
    }  # fmt: skip
    judged = set(numbers(board, overridden_by=None))
    yield "KEPs that missed", {
        v.url("keps"): judged.intersection(numbers(board, status="moved")),
        v.url("retro"): judged.intersection(numbers(retro, outcome="missed")),
    }  # fmt: skip
    its = v.but(release=v["keps"]["release"])
    stages = {(x["number"], x["folder"]): x["stage"] for x in board}
    for row in (x for x in its["plan"]["candidates"] if x["reasons"][0] == "aimed"):
        yield f"stage of KEP-{row['number']}", {
            its.url("plan"): row["stage"],
            v.url("keps"): stages.get((row["number"], row["folder"])),
        }  # fmt: skip
    left = set(numbers(v["burndown"]["keps"] or ()))
    yield "KEPs left", {v.url("burndown"): left, v.url("keps"): left & set(numbers(board))}
    for row in v.crawl.some(board):
        its = v.but(kep=row["number"], folder=row["folder"], release=row["release"])
        page = its["kep"]
        for key in ("status", "stage", "next_step", "prr_approver"):
            yield f"{key} of KEP-{row['number']}", {
                v.url("keps"): row[key],
                its.url("kep"): page["readiness"][key],
            }  # fmt: skip
        [told] = (x for x in retro if (x["number"], x["folder"]) == (row["number"], row["folder"]))
        [tried] = (x for x in page["releases"] if x["release"] == row["release"])
        yield f"outcome of KEP-{row['number']}", {
            v.url("retro"): told["outcome"],
            its.url("kep"): tried["outcome"],
        }  # fmt: skip


@figure
def approvers(v):
    prr, plan = v["prr"], v["plan"]
    if not v["retro"]["released"]:
        yield "KEPs with a PRR", {
            v.url("prr"): set(numbers(prr["keps"])),
            v.url("keps"): set(numbers(staying(v["keps"]))),
        }  # fmt: skip
    for load in prr["approvers"]:
        named = [x for x in prr["keps"] if (x["approver"] or "").lower() == load["login"].lower()]
        yield load["login"], {
            f"{v.url('prr')}#approvers": set(load["keps"]),
            v.url("prr"): set(numbers(named)),
        }  # fmt: skip
    for name, report in (("prr", prr), ("plan", plan)):
        loads = [*report["approvers"], *report["free_approvers"]]
        for release in v.crawl.some(loads[0]["before"] if loads else ()):
            then = v.but(release=release)
            carried = {x["login"].lower(): len(x["keps"]) for x in then[name]["approvers"]}
            for load in loads:
                yield f"{load['login']}’s load in {release}", {
                    v.url(name): load["before"][release],
                    then.url(name): carried.get(load["login"].lower(), 0),
                }  # fmt: skip


def _totals(retro):
    """Return the retro's figures under the names that Trends and the plan give them."""
    outcomes = Counter(row["outcome"] for row in retro["keps"])
    steps = {step["key"]: step for step in retro["funnel"]}
    previous = str(_release(retro["release"]) + -1)
    return {x: outcomes[x] for x in ("shipped", "missed", "unknown", "in_progress")} | {
        "proposed": len(retro["keps"]),
        "tracked": len(steps["tracked"]["keps"]),
        "carried_over": sum(previous in row["missed_before"] for row in retro["keps"]),
    }


@figure
def outcomes(v):
    for name, rows in (("trends", v["trends"]["rows"]), ("plan", v["plan"]["past"])):
        for row in v.crawl.some(rows):
            its = v.but(sig=row.get("sig", v.sig), release=row["release"])
            for key, total in _totals(its["retro"]).items():
                yield f"{key} in {row['release']}", {
                    v.url(name): row.get(key),
                    its.url("retro"): total,
                }  # fmt: skip
    for stuck in v.crawl.some(v["trends"]["stuck_in_beta"]):
        its, since = v.but(kep=stuck["number"], release=None), _release(stuck["beta_since"])
        for tried in its["kep"]["releases"]:
            is_since = since <= _release(tried["release"]) <= _release(v["trends"]["release"])
            # A later part of the work can start at alpha, while the first gate stays at beta.
            is_a_part = stuck["has_a_gate"] and tried["stage"] == "alpha"
            if is_since and tried["outcome"] == "shipped" and not is_a_part:
                stages = {v.url("trends"): "beta", its.url("kep"): tried["stage"]}
                yield f"stage of KEP-{stuck['number']} in {tried['release']}", stages
    retros = [v.but(release=release) for release in v["annual"]["releases"]]
    shipped = (x for each in retros for x in each["retro"]["keps"] if x["outcome"] == "shipped")
    yield "shipped in the year", {
        v.url("annual"): {(x["number"], x["stage"]) for x in v["annual"]["keps"]},
        ", ".join(x.url("retro") for x in retros): {(x["number"], x["stage"]) for x in shipped},
    }  # fmt: skip


@figure
def burndown(v):
    report = v["burndown"]
    for name, key in (("prs", "pull_requests"), ("issues", "issues"), ("keps", "keps")):
        if days := report["series"][name]:
            yield f"{name} left", {
                f"{v.url('burndown')}#days": days[-1]["remaining"],
                v.url("burndown"): len(report[key]),
            }  # fmt: skip
    if report["left_at"] == report["as_of"] and report["prs_left"] is not None:
        left = [*report["pull_requests"], *report["issues"]]
        repos = set(report["coverage"]["repos"])
        ours = (x for x in items(v["triage"]) if x["repo"] in repos)
        yield "open in the milestone", {
            v.url("burndown"): refs(left),
            v.url("triage"): refs(ours, milestone=f"v{report['release']}"),
        }  # fmt: skip


@figure
def jobs(v):
    listed = Counter(job["health"] for job in v["ci"]["jobs"])
    for health, count in (v["ci"]["counts"] or {}).items():
        yield health, {
            v.url("ci"): count,
            f"{v.url('ci')}#jobs": listed[health],
            v.url("meeting"): v["meeting"]["tests"]["counts"][health],
            v.url("weekly"): v["weekly"]["tests"]["counts"][health],
        }  # fmt: skip


@figure
def all_sigs(v):
    """The pages of all SIGs together hold each SIG's rows, and no others under its name."""
    if v.sig == "all":
        return
    everyone = v.but(sig="all")
    ours = [x for x in items(everyone["triage"]) if v.sig in x["sigs"]]
    yield "open items", {
        place.url("triage"): {(x["repo"], x["number"], x["lane"], *x["waiting_on"]) for x in rows}
        for place, rows in ((v, items(v["triage"])), (everyone, ours))
    }  # fmt: skip
    for name, key in (("keps", "status"), ("retro", "outcome")):
        yield f"KEPs by {key}", {
            v.url(name): {(x["number"], x[key]) for x in v[name]["keps"] if x["sig"] == v.sig},
            everyone.url(name): {
                (x["number"], x[key]) for x in everyone[name]["keps"] if x["sig"] == v.sig
            },
        }  # fmt: skip
