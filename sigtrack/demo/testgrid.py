"""Invent what TestGrid said of the invented jobs, and the issues that people filed about them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sigtrack.demo.cycles import DAY, HOUR
from sigtrack.demo.hub import Hub
from sigtrack.demo.people import CONTRIBUTORS, NODE
from sigtrack.demo.prow import Thread
from sigtrack.domain.ci.jobs import FailingRow, JobState, Reading, Result, Run, group_of

_KUBELET, _RUNTIMES, _BLOCKING = (
    "sig-node-kubelet",
    "sig-node-runtimes",
    "sig-release-master-blocking",
)
_SUITE = "Orbit node suite.[It] "
_EVICTION = "[sig-node] Eviction should evict the pod that uses most memory first [Serial]"
_RESTART = "[sig-node] Restart should keep containers running when the kubelet restarts"
_PROBES = "[sig-node] Probes should restart a container whose liveness probe times out"
_SWAP = "[sig-node] Swap should not be given to guaranteed pods [Feature:Swap]"
_UNTAGGED = "example.com/orbit/test/integration/kubelet.TestStaticPods"
_RESIZE = "[sig-node] Resize should shrink a pod's memory in place"
_DRIVER = "[sig-storage] Volumes [Driver: {}] should keep data across a restart"
_MOUNTS = "[sig-storage] Mounts should be cleaned up after a forced deletion"


@dataclass(frozen=True)
class _Job:
    dashboard: str
    tab: str
    status: str = "passing"
    days: float = 150  # for which it has had that status
    tests: tuple[str, ...] = ()
    name: str | None = None  # of the job, if it is not the tab's after "ci-"


_JOBS = (
    _Job(_BLOCKING, "orbit-e2e-default", "failing", 1.5, (_RESTART, _MOUNTS)),
    _Job(_BLOCKING, "orbit-unit"),
    _Job(_BLOCKING, "orbit-integration", "failing", 4, (_UNTAGGED,)),
    _Job(_BLOCKING, "build-main"),
    _Job(_RUNTIMES, "build-main", "failing", 6, name="ci-runtime-build"),
    _Job(_KUBELET, "verify", "failing", 1, name="pull-orbit-node-verify"),
    _Job("sig-storage-csi", "orbit-csi-granite", "failing", 5, (_DRIVER.format("granite"),)),
    _Job(_KUBELET, "orbit-node-resize", "flaky", 12, (_RESIZE,)),
    _Job(_KUBELET, "orbit-node-serial-containerd", "failing", 9, (_EVICTION,)),
    _Job(_RUNTIMES, "orbit-node-serial-crio", "failing", 9, (_EVICTION,)),
    _Job(_KUBELET, "orbit-node-swap-fedora", "failing", 83, (_SWAP,)),
    _Job(_RUNTIMES, "orbit-node-arm64-canary", "failing", 3),
    _Job(_KUBELET, "orbit-node-probes", "failing", 2, (_PROBES,)),
    _Job(
        _KUBELET, "orbit-node-density", "flaky", 20, ("[sig-node] Density should start 100 pods",)
    ),
    _Job(_RUNTIMES, "orbit-node-gpu-nightly", "stale", 31),
    _Job(_KUBELET, "orbit-node-cgroupv1", days=19),
    *(_Job(_KUBELET, f"orbit-node-{name}") for name in ("conformance", "features", "hugepages")),
    _Job("sig-storage-csi", "orbit-csi-hostpath"),
    _Job("sig-network-proxy", "orbit-proxy-nftables"),
)


def file_issues(hub: Hub) -> None:
    def filed(days: int, title: str, body: str) -> Thread:
        issue = Thread(hub, NODE, hub.now - days * DAY, CONTRIBUTORS[3], title, body=body)
        issue.label(issue.opened_at, "kind/failing-test")
        return issue

    link = f"### Testgrid link\n\nhttps://testgrid.example.com/{_KUBELET}#orbit-node-"
    owned = filed(
        8, "Memory eviction picks the wrong pod", f"### Which tests are failing?\n\n{_EVICTION}"
    )
    owned.accept(owned.opened_at + HOUR, "important-soon")
    owned.say(hub.now - 2 * DAY, NODE.reviewers[0], "I can reproduce it.\n\n/assign")
    left = filed(80, "The swap job is red on Fedora", f"{link}swap-fedora&width=20")
    left.accept(left.opened_at + HOUR, "important-longterm")
    left.say(left.opened_at + DAY, left.author, f"/assign @{NODE.emeritus[0]}")
    filed(40, "The cgroup v1 job cannot start its nodes", f"{link}cgroupv1")
    # The same job fails for Storage too, which nobody has taken up.
    blocking = f"### Testgrid link\n\nhttps://testgrid.example.com/{_BLOCKING}#orbit-"
    asks = "### Which tests are failing?\n\n"
    restarts = filed(
        1, "Containers restart with the kubelet", f"{asks}{_RESTART}\n\n{blocking}e2e-default"
    )
    restarts.say(restarts.opened_at + HOUR, NODE.reviewers[1], "/assign")
    filed(
        3, "Static pods time out in integration", f"{asks}TestStaticPods\n\n{blocking}integration"
    )
    filed(20, "Volumes lose data with basalt", asks + _DRIVER.format("basalt"))
    closed = filed(70, f"[Failing test] {_PROBES}", "It began after the runtime was updated.")
    closed.say(hub.now - 60 * DAY, closed.author, "Green for a week.\n\n/close")
    for days in (5, 1):
        title = "Evicted pods keep their exclusive CPUs" + " after a restart" * (days == 1)
        twin = Thread(hub, NODE, hub.now - days * DAY, CONTRIBUTORS[days], title)
        twin.label(twin.opened_at, "kind/bug")


def records(hub: Hub) -> Iterator[Reading | JobState]:
    start = hub.history_start
    for name in sorted({job.dashboard for job in _JOBS}):
        yield Reading(name, start, hub.now, group_of(name.split("-")[1]))
    for job in _JOBS:
        since = hub.now - job.days * DAY
        first = JobState(job.dashboard, job.tab, start, "passing", job=job.name or f"ci-{job.tab}")
        state = replace(first, seen_at=since, status=job.status, last_run_at=hub.now - HOUR)
        yield replace(first, status="flaky") if job.days == 19 else first
        yield (
            replace(state, last_run_at=since)
            if job.status == "stale"
            else _with_runs(state, job, hub)
        )


def _with_runs(state: JobState, job: _Job, hub: Hub) -> JobState:
    if job.status == "passing":
        return state
    is_flaky = job.status == "flaky"
    times = [hub.now - HOUR - place * 6 * HOUR for place in range(12)]
    every = 6 if _RESIZE in job.tests else 3
    failed = [
        place % every == 1 if is_flaky else at > state.seen_at for place, at in enumerate(times)
    ]
    runs = tuple(map(Run, times, (Result.FAILED if x else Result.PASSED for x in failed)))
    rows = tuple(FailingRow(_SUITE * ("[" in x) + x, state.seen_at, sum(failed)) for x in job.tests)
    if is_flaky:
        return replace(state, runs=runs, flaky=rows)
    return replace(
        state,
        runs=runs,
        only_steps_failed_at=None if rows else times[0],
        failing=(FailingRow(f"{state.job}.Overall", state.seen_at), *rows),
    )
