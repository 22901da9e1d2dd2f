"""The stand-in itself: its routes, and the controls that tests use."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import formatdate
from functools import partial
from pathlib import Path
from typing import Self

from tests.fakehub import apps
from tests.fakehub.archive import Record, read_archive
from tests.fakehub.budget import Budget
from tests.fakehub.errors import QueryError
from tests.fakehub.execution import Json, execute
from tests.fakehub.faults import Switches, budget_spent, faulty_reply, refusal
from tests.fakehub.graph import Graph
from tests.fakehub.planning import Plan, plan_query
from tests.fakehub.server import HOST, Reply, Request, Server
from tests.fakehub.store import Item, Store
from tests.fakehub.times import format_time, to_seconds

_GRAPHQL_PATHS = ("/graphql", "/api/graphql")


class FakeHub:
    """The hub serves archive records on loopback, as they stood at `now`, inside a `with` block."""

    def __init__(
        self, records: Iterable[Record] = (), now: datetime | None = None, port: int = 0
    ) -> None:
        self.now = now  # None follows the real clock
        self.max_batch: int | None = None  # a request for more items' details times out
        self.before_request: Callable[[], object] | None = None
        self.budget = Budget()
        self.missing: set[str] = (
            set()
        )  # repositories and boards; any other that no record names is empty
        self.private: set[str] = set()  # those that the token can read all the same
        self.has_project_scope = True
        self.withheld: str | None = None  # see `projects.organization`
        self.revoked: set[str] = set()  # tokens

        self.requests = 0
        self.points = 0
        self.timeouts = 0
        self.max_in_flight = 0
        self.last_authorization: str | None = None

        self._port = port
        self._store = Store(records)
        self._switches = Switches()
        self._in_flight = 0
        self._lock = threading.Lock()

    @classmethod
    def from_archives(
        cls, paths: Iterable[Path | str], now: datetime | None = None, port: int = 0
    ) -> Self:
        return cls((record for path in paths for record in read_archive(Path(path))), now, port)

    def __enter__(self) -> Self:
        self._server = Server(self._port, self._respond)
        self._port = self._server.port
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.stop()

    @property
    def url(self) -> str:
        if not self._port:
            raise RuntimeError("the stand-in has no port until its `with` block is entered")
        return f"http://{HOST}:{self._port}"

    def replace(self, records: Iterable[Record]) -> None:
        """Swap all the content."""
        self._store = Store(records)

    def put(self, record: Record) -> None:
        """Add a version of a milestone, or an item, even if the copy held is newer."""
        with self._lock:
            if record.get("record") == "milestone":
                self._store.put_milestone(record)
            else:
                self._store.put(Item.from_record(record))

    def remove(self, repo: str, number: int) -> None:
        with self._lock:
            self._store.repository(repo).remove(number)

    def fail(self, fault: str, times: int | None = 1, after: int = 0) -> None:
        """Let `after` good GraphQL requests pass, then fail `times`; None means until `heal`."""
        with self._lock:
            self._switches.fail(fault, times, after)

    def poison(self, repo: str, number: int, fault: str = "bad_gateway") -> None:
        """Fail every request for this item's details, until `heal`."""
        with self._lock:
            self._switches.poison(repo, number, fault)

    def heal(self) -> None:
        """Undo `fail` and `poison`."""
        self._switches = Switches()

    def _respond(self, request: Request) -> Reply | None:
        match request.method, request.path:
            case "GET", "/_stats":
                reply = Reply.json({"requests": self.requests, "points": self.points})
            case "POST", "/_fault":
                reply = self._switch_fault(request.body)
            case _:
                with self._counted(request):
                    reply = self._respond_as_github(request)
        return reply and reply.with_headers(_date_header(self._clock()))

    @contextmanager
    def _counted(self, request: Request) -> Iterator[None]:
        with self._lock:
            self.requests += 1
            self.last_authorization = request.authorization
            self._in_flight += 1
            self.max_in_flight = max(self.max_in_flight, self._in_flight)
        try:
            yield
        finally:
            with self._lock:
                self._in_flight -= 1

    def _switch_fault(self, body: bytes) -> Reply:
        try:
            switch = json.loads(body)
            if switch == {"fault": None}:
                self.heal()
            else:
                self.fail(**switch)
        except (TypeError, ValueError) as error:
            return Reply.message(str(error), 400)
        return Reply.json(switch)

    def _respond_as_github(self, request: Request) -> Reply | None:
        is_graphql = request.path in _GRAPHQL_PATHS
        if request.method != "POST" or not (is_graphql or apps.TOKEN_PATH.fullmatch(request.path)):
            return Reply.message("Not Found", 404)
        if not request.authorization:
            return Reply.message("Requires authentication", 401)
        if request.authorization.rpartition(" ")[2] in self.revoked:
            return Reply.message("Bad credentials", 401)
        if not is_graphql:
            return apps.installation_token(request.authorization)
        if self.before_request:
            self.before_request()  # outside the lock, so that it may use the controls
        with self._lock:
            now = self._clock()
            self.budget.renew_if_due()
            reply = self._run_query(request.body, now)
            return reply and reply.with_headers(self.budget.headers(now) | _date_header(now))

    def _run_query(self, body: bytes, now: int) -> Reply | None:
        try:
            payload = json.loads(body)
        except ValueError:
            return Reply.message("The body is not JSON", 400)
        try:
            plan = _plan_payload(payload)
            if not self.has_project_scope and any(x.name == "organization" for x in plan.fields):
                raise QueryError("The field requires ['read:project'].", "INSUFFICIENT_SCOPES")
            if plan.cost > self.budget.remaining:
                return budget_spent()
            answer = partial(self._answer, plan, now)
            if fault := self._switches.next_fault(plan, self.max_batch):
                self.timeouts += fault == "bad_gateway"
                return faulty_reply(fault, plan, now, answer)
            return Reply.json(answer())
        except QueryError as error:
            return refusal(error)

    def _answer(self, plan: Plan, now: int) -> Json:
        self.budget.used += plan.cost
        self.points += plan.cost
        rate_limit = {
            "cost": plan.cost,
            "nodeCount": plan.nodes,
            "limit": self.budget.limit,
            "used": self.budget.used,
            "remaining": self.budget.remaining,
            "resetAt": format_time(self.budget.reset_at(now)),
        }
        return execute(
            plan,
            Graph(self._store, now, self.missing, self.private).root(rate_limit, self.withheld),
        )

    def _clock(self) -> int:
        return to_seconds(self.now or datetime.now(UTC))


def _plan_payload(payload: object) -> Plan:
    if not isinstance(payload, dict) or not isinstance(payload.get("query"), str):
        raise QueryError("The body needs a `query` that is a string.")
    variables = payload.get("variables") or {}
    if not isinstance(variables, dict):
        raise QueryError("The `variables` must be an object.")
    return plan_query(payload["query"], variables, payload.get("operationName"))


def _date_header(now: int) -> dict[str, str]:
    return {"Date": formatdate(now, usegmt=True)}
