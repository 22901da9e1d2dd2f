"""Work out when a kubelet feature can be relied on, since kubelets may trail the control plane."""

from sigtrack.domain.releases import Release

# The window grew from two minors to three with this kubelet, under a 1.28 control plane.
_FIRST_TO_TRAIL_BY_THREE = Release(1, 25)


def on_every_kubelet(since: Release) -> Release:
    """Return the first control plane whose supported kubelets all have what came in `since`."""
    last_without = since + -1
    return last_without + (3 if last_without >= _FIRST_TO_TRAIL_BY_THREE else 2) + 1
