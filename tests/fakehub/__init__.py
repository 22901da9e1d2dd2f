"""A stand-in for GitHub's GraphQL API that serves archives as they stood at any moment.

It is the oracle that the sync is tested against, so it shares no code with sigtrack.
"""

from tests.fakehub.faults import FAULTS
from tests.fakehub.hub import FakeHub

__all__ = ["FAULTS", "FakeHub"]
