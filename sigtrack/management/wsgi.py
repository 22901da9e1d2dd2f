"""The WSGI application of `sigtrack up`, in which health checks wait behind no page.

The server has a thread for every connection, so it queues nothing. Those threads only hand over
to a few others, since each thread that runs Django keeps a connection to the database.
"""

import atexit
from collections.abc import Iterable
from multiprocessing.pool import ThreadPool  # an executor would finish its queue before an exit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.core.wsgi import get_wsgi_application

_THREADS = 32  # most only wait their turn; see `web.workload`


def application() -> WSGIApplication:
    django, for_health, for_the_rest = get_wsgi_application(), ThreadPool(1), ThreadPool(_THREADS)
    for pool in (for_health, for_the_rest):
        atexit.register(pool.terminate)

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        pool = for_health if environ["PATH_INFO"] == "/healthz" else for_the_rest
        return pool.apply(django, (environ, start_response))

    return answer
