from sigtrack.store.models import Source
from sigtrack.sync.runner import run_for

from .app import app

# Far below Redis's visibility timeout, after which a running task would be delivered again.
_SLICE_SECONDS = 20


@app.task(name="sigtrack.poll")
def poll(kind: str) -> None:
    if run_for(Source.Kind(kind), _SLICE_SECONDS):
        poll.delay(kind)
