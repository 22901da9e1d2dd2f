"""Holds the retro, Trends, the annual report and the plan against each other."""

from functools import cache

_OUTCOMES = ("shipped", "missed", "unknown", "in_progress")


def disagreements(export, sig, releases, years):
    """Yield each figure that differs from the retro's. `export` gives a report's JSON."""
    retro = cache(lambda sig, release: export("retro", sig, release=release))
    for release in releases:
        trends = export("trends", sig, release=release)
        for row in (*trends["rows"], *trends["overall"]):
            expected = _figures(retro(row["sig"], row["release"]))
            if expected != {name: row[name] for name in expected}:
                yield "trends", row, expected
        for kep in trends["stuck_in_beta"]:
            if not _is_beta_since(kep, releases[: releases.index(release) + 1], retro):
                yield "stuck", release, kep
        for row in export("plan", sig, release=release)["past"]:
            expected = _figures(retro(sig, row["release"]))
            if any(row[name] != expected[name] for name in ("proposed", "shipped", "unknown")):
                yield "plan", row, expected
    for year in years:
        annual = export("annual", sig, year=year)
        listed = [(x["number"], x["folder"], x["stage"]) for x in annual["keps"]]
        found = {
            (x["number"], x["stage"], release)
            for x in annual["keps"]
            for release in (x["release"], *x["again_in"])
        }
        shipped = {
            (x["number"], x["stage"], release)
            for release in annual["releases"]
            for x in retro(sig, release)["keps"]
            if x["outcome"] == "shipped"
        }
        if found != shipped or len(listed) != len(set(listed)):
            yield "annual", year, found ^ shipped


def _figures(retro):
    outcomes = [row["outcome"] for row in retro["keps"]]
    steps = {step["key"]: step for step in retro["funnel"]}
    carried = [x["keps"] for x in retro["findings"] if x["name"] == "carried_over"]
    return {name: outcomes.count(name) for name in _OUTCOMES} | {
        "proposed": len(steps["proposed"]["keps"]),
        "tracked": len(steps["tracked"]["keps"]),
        "tracked_unknown": len(steps["tracked"]["unknown"]),
        "carried_over": sum(map(len, carried)),
    }


def _is_beta_since(kep, releases, retro):
    """Tell whether that release's retro has it at beta, and no later one ships another stage."""
    first = releases.index(kep["beta_since"]) if kep["beta_since"] in releases else None
    told = [
        (release, row["stage"], row["outcome"])
        for release in releases[first:]
        for row in retro("all", release)["keps"]
        if (row["number"], row["folder"]) == (kep["number"], kep["folder"])
    ]
    began = (kep["beta_since"], "beta", "shipped" if kep["is_confirmed"] else "unknown")
    stages = {stage for _, stage, outcome in told if outcome == "shipped"}
    return (first is None or began in told) and stages <= {"beta", None}
