from resource import RUSAGE_SELF, getrusage

from sigtrack.web.stack import with_room

CALLS = 1_000


def page_faults_of_calls_at(depth):
    if depth:
        return page_faults_of_calls_at(depth - 1)

    def nothing():
        pass

    before = getrusage(RUSAGE_SELF).ru_minflt
    for _ in range(CALLS):
        nothing()
    return getrusage(RUSAGE_SELF).ru_minflt - before


def test_at_no_depth_does_each_call_map_memory():
    faults = [with_room(page_faults_of_calls_at, depth) for depth in range(500)]
    assert max(faults) < CALLS / 2
