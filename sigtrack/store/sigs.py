from sigtrack.domain.sigs import Sig
from sigtrack.store.models import FileKind
from sigtrack.store.revisions import decode, readable


def sigs() -> dict[str, Sig]:
    """Today's sigs.yaml, which serves for every date."""
    row = readable(FileKind.SIGS).last()
    return {sig.name: sig for sig in decode(row).content} if row else {}
