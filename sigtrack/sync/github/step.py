"""One step of a repository's sync lists a page or fetches a batch, and commits with the cursor."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.conf import settings

from sigtrack.domain.backfill import LEFT_BY_BACKFILL, LEFT_BY_POLLS, Quota
from sigtrack.domain.items import ItemType, Ref
from sigtrack.domain.times import BEGINNING
from sigtrack.sources.github.checks import fetch_checks
from sigtrack.sources.github.client import Client
from sigtrack.sources.github.details import Broken, FetchedItem, Result, fetch_items
from sigtrack.sources.github.errors import (
    BadCursorError,
    GitHubError,
    NoRepositoryError,
    OverloadedError,
    RateLimitedError,
    RefusedError,
)
from sigtrack.sources.github.files import fetch_files
from sigtrack.sources.github.listing import Listing, ListOrder, list_items, list_latest
from sigtrack.sources.github.queries import PAGE_SIZE
from sigtrack.store.items import visibility
from sigtrack.store.items.rebuild import set_private
from sigtrack.store.models import Source, WantedItem
from sigtrack.store.sources import quota_left
from sigtrack.sync import outcomes
from sigtrack.sync.github import (
    backfill,
    checks,
    owners,
    reconcile,
    scans,
    subprojects,
    unpolled,
    wanted,
)
from sigtrack.sync.github.credentials import client_for
from sigtrack.sync.github.cursor import (
    BATCH_SIZE,
    CHECKS_PER_REQUEST,
    REPOS_PER_REQUEST,
    SMALLEST_LIST,
    Cursor,
    Purpose,
    Scan,
)
from sigtrack.sync.leases import Lease

_RETRY_REFUSED_IN = timedelta(minutes=15)
_FIRST_THROTTLE = timedelta(minutes=1)
_FIRST_LOOK = 40  # items of each type and repository, with which a poll begins
_SAVING_QUOTA = "Pausing, to leave a fifth of the hourly quota to your other tools."
_PRIVATE = (
    "This repository is private, and anyone may read this site, so it is not polled or shown. "
    "Set SIGTRACK_PRIVATE=true, or take it out of the settings."
)
# When more different items than this fail in a row, the fault is not theirs.
_PLAUSIBLY_BROKEN = 10


def step(source: Source, lease: Lease, now: datetime) -> None:
    GitHubStep(source, Cursor.model_validate(source.cursor), lease, now).run()


def poll_at_once(source: Source, *, with_reconcile: bool) -> None:
    """Bring the next poll forward, and give what was set aside another try."""
    cursor = Cursor.model_validate(source.cursor)
    cursor.next_poll_at, cursor.just_polled = BEGINNING, False
    cursor.owners.needs_refresh |= cursor.owners.has_gaps
    if with_reconcile:
        cursor.next_reconcile_at = BEGINNING
    source.cursor = cursor.model_dump(mode="json")
    wanted.retry(source, WantedItem.State.SET_ASIDE)


@dataclass
class GitHubStep:
    source: Source
    cursor: Cursor
    lease: Lease
    now: datetime
    began: float = field(default_factory=time.monotonic)

    @property
    def client(self) -> Client:
        return client_for(settings.SIGTRACK)

    def run(self) -> None:
        self._begin_what_is_due()
        cursor, scan = self.cursor, self._running_scan()
        is_poll = cursor.poll is not None or cursor.wants_checks
        quota = quota_left(self.now)
        if quota and quota.spare(LEFT_BY_POLLS if is_poll else LEFT_BY_BACKFILL) <= 0:
            with self._committing():
                self._wait_for(quota, is_poll=is_poll)
            return
        try:
            if unpolled.is_due(self.now) and self._ask_about_unpolled():
                return
            waiting, size = self._waiting(scan), cursor.details.within(BATCH_SIZE)
            if self.source.name in visibility.hidden():
                self._ask_if_still_private()
            elif cursor.wants_checks and not cursor.poll:
                self._fetch_checks()
            elif owners.have_turn(self.source.name, cursor):
                self._fetch_owners()
            elif cursor.poll and cursor.poll.began_at is None:
                self._begin_polls(cursor.poll)
            # Listing on until a batch is full saves requests.
            elif scan and not scan.is_listed and waiting * cursor.issue_weight < size:
                self._list(scan)
            elif waiting:
                self._fetch(wanted.next_batch(self.source, size, cursor.issue_weight))
            else:
                with self._committing():
                    self._advance()
        except GitHubError as error:
            with self._committing():
                self._handle(error)

    @contextmanager
    def _committing(self) -> Iterator[None]:
        with self.lease.commit():
            yield
            self._save()

    def _save(self) -> None:
        if done := self.cursor.backfill:
            done.seconds, self.began = (
                done.seconds + time.monotonic() - self.began,
                time.monotonic(),
            )
        self.source.cursor = self.cursor.model_dump(mode="json")
        self.source.save()

    def _begin_what_is_due(self) -> None:
        cursor = self.cursor
        backfill.plan(self.source.name, cursor)
        # However slow the steps or short the interval, a backfill gets a turn between two polls.
        is_backfills_turn, cursor.just_polled = cursor.just_polled and bool(cursor.scans), False
        if cursor.poll is None and cursor.next_poll_at <= self.now and not is_backfills_turn:
            scans.plan_poll(self.cursor, self.now)
        cursor.next_reconcile_at = cursor.next_reconcile_at or self.now + reconcile.INTERVAL
        if not cursor.scans and cursor.next_reconcile_at <= self.now:
            with self._committing():
                reconcile.begin(self.source, cursor, self.now)

    def _running_scan(self) -> Scan | None:
        return self.cursor.poll or next(iter(self.cursor.scans), None)

    def _waiting(self, scan: Scan | None) -> int:
        """Count the fetches that stand between the scan and its end."""
        pending = wanted.pending(self.source)
        return (
            pending.filter(urgent=True) if scan and scan is self.cursor.poll else pending
        ).count()

    def _ask_about_unpolled(self) -> bool:
        """Ask whether any unpolled repository is private. Return False if none is held."""
        repos = unpolled.held()
        answers, failure = unpolled.ask(self.client, repos)
        with self.lease.commit():
            for repo, is_private in answers.items():
                set_private(repo, is_private=is_private)
            unpolled.set_due(self.now + unpolled.INTERVAL)
            if failure:
                said = (
                    f"Asking whether repositories that are no longer polled are private: {failure}"
                )
                outcomes.note_error(self.source, self.now, said)
                self._save()
        return bool(repos)

    def _ask_if_still_private(self) -> None:
        listing = self._lightest_request()
        with self._committing():
            if self._admit(listing):
                outcomes.advanced(self.source, self.now, "")

    def _begin_polls(self, scan: Scan) -> None:
        """Begin the poll of every repository that is at rest with one request, which ends most."""
        cursor, name = self.cursor, self.source.name
        room = 0 if self.source.failures > 1 else cursor.repos.within(REPOS_PER_REQUEST) - 1
        names = [name, *(peer.source.name for peer in self._resting_peers()[:room])]
        try:
            listings = list_latest(self.client, names, size=_FIRST_LOOK)
        except OverloadedError:
            if len(names) > 1:
                cursor.repos.timed_out(len(names), REPOS_PER_REQUEST, self.now)
            raise
        cursor.repos.worked(REPOS_PER_REQUEST, self.now)
        with self._committing():
            for peer in self._resting_peers(lock=True):
                if (listing := listings.get(peer.source.name)) and peer._admit(listing):
                    peer._join_poll(listing)
            if name in listings and self._admit(listings[name]):
                cursor.wants_checks = checks.watched(self.now).exists()
                scans.take(self.source, self.cursor, scan, listings[name])
                self._advance()
        if name not in listings:  # asked alone, it says what is wrong
            self._list(scan)

    def _admit(self, listing: Listing) -> bool:
        """Record whether the repository is private, and tell whether it may be read on."""
        set_private(self.source.name, is_private=listing.is_private)
        if listing.is_private and not settings.SIGTRACK.private:
            outcomes.failed(self.source, self.now, _PRIVATE, _RETRY_REFUSED_IN)
            self._save()
            return False
        return True

    def _resting_peers(self, *, lock: bool = False) -> list["GitHubStep"]:
        rows = Source.objects.filter(
            kind=Source.Kind.GITHUB, due_at__isnull=False, failures=0
        ).exclude(pk=self.source.pk)
        steps = [
            GitHubStep(row, Cursor.model_validate(row.cursor), self.lease, self.now)
            for row in (rows.select_for_update() if lock else rows).order_by("pk")
        ]
        resting = [peer for peer in steps if peer.cursor.is_resting(self.now)]
        return sorted(resting, key=lambda peer: peer.cursor.next_poll_at)

    def _join_poll(self, listing: Listing) -> None:
        backfill.plan(self.source.name, self.cursor)
        scans.plan_poll(self.cursor, self.now)
        assert self.cursor.poll
        scans.take(self.source, self.cursor, self.cursor.poll, listing)
        self._advance()
        self._save()

    def _fetch_checks(self) -> None:
        cursor = self.cursor
        size = cursor.checks.within(CHECKS_PER_REQUEST)
        batch, found = checks.next_batch(cursor.checked_up_to, size, self.now), {}
        # Whatever goes wrong, the next poll goes on with the others.
        cursor.wants_checks, cursor.checked_up_to = False, batch[-1].pk if batch else 0
        try:
            if batch:
                found = fetch_checks(self.client, [Ref(row.repo, row.number) for row in batch])
            cursor.checks.worked(CHECKS_PER_REQUEST, self.now)
        except (OverloadedError, RefusedError) as error:
            cursor.checks.timed_out(len(batch), CHECKS_PER_REQUEST, self.now)
            outcomes.note_error(self.source, self.now, f"Reading checks: {error}")
        with self._committing():
            checks.record(batch, found)
            self._advance()

    def _list(self, scan: Scan) -> None:
        cursor, name = self.cursor, self.source.name
        size = cursor.lists.within(PAGE_SIZE)
        try:
            listing = list_items(
                self.client,
                name,
                scan.after,
                size=size,
                order=scan.order,
                label=scan.label,
                open_only=scan.open_only,
                sizes_for=None if cursor.watermark else backfill.labels_to_fetch(name),
                with_milestones=not scan.began_at and subprojects.is_subproject(self.source),
            )
        except BadCursorError:
            scan.after, scan.listed = dict.fromkeys(scan.after), 0
            raise
        except OverloadedError:
            cursor.lists.timed_out(size, PAGE_SIZE, self.now, SMALLEST_LIST)
            raise
        cursor.lists.worked(PAGE_SIZE, self.now)
        with self._committing():
            if not self._admit(listing):
                return
            if listing.sizes:
                cursor.backfill = backfill.estimate(name, listing)
            cursor.watermark = cursor.watermark or listing.at
            scans.take(self.source, self.cursor, scan, listing)
            self._advance()

    def _fetch(self, batch: list[WantedItem]) -> None:
        numbers = [row.number for row in batch]
        page_size = max(PAGE_SIZE >> batch[0].failures, SMALLEST_LIST)
        results: list[Result] = []
        failure = None
        repo = self.source.name
        plans = set(self.cursor.plans).intersection(numbers)
        # Only tracking issues and plans need their earlier versions.
        edits = bool(plans) or repo == settings.SIGTRACK.enhancements_repo
        try:
            for result in fetch_items(self.client, repo, numbers, page_size, with_edits=edits):
                results.append(subprojects.trimmed(result, plans) if plans else result)
                # An item's further pages cost points too. The rest of the batch stays wanted.
                if (quota := self._quota()) and quota.spare(LEFT_BY_POLLS) <= 0:
                    break
        except GitHubError as error:
            failure = error

        batching = self.cursor.details
        if isinstance(failure, OverloadedError) and len(batch) > 1:
            batching.timed_out(len(batch), BATCH_SIZE, self.now)
            self.cursor.issue_weight = 1
        elif isinstance(failure, OverloadedError):
            batching.acquit()
            self._lightest_request()
            results.append(Broken(numbers[0], str(failure)))
        elif failure is None:
            batching.worked(BATCH_SIZE, self.now)
        self._count(len(results))

        outage = self._outage(batch, results)
        with self._committing():
            subprojects.follow_up(self.source, self.cursor, results, self.now)
            wanted.record(batch, results)
            owners.want_for(self.source.name, self.cursor.owners, results)
            if failure and not isinstance(failure, OverloadedError):
                self._handle(failure)
            elif outage:
                outcomes.stumbled(self.source, self.now, outage)
            else:
                if failure:
                    outcomes.note_error(self.source, self.now, failure)
                self._advance()

    def _count(self, items: int) -> None:
        """Add the fetched items to the estimate of when the first sync will be done."""
        if done := self.cursor.backfill:
            before, after = quota_left(self.now), self._quota()
            done.fetched += items
            done.points += max(before.remaining - after.remaining, 0) if before and after else 0

    def _quota(self) -> Quota | None:
        """Return the quota as the last reply gave it."""
        seen = self.client.quota
        return Quota(seen.remaining, seen.limit, self.now + seen.resets_in) if seen else None

    def _fetch_owners(self) -> None:
        repo, queue = self.source.name, self.cursor.owners
        if queue.needs_refresh:
            with self._committing():
                owners.refresh(repo, queue)
        try:
            files = fetch_files(self.client, repo, queue.batch)
        except OverloadedError as error:
            if len(queue.batch) == 1:
                self._lightest_request()
            with self._committing():
                owners.record_failure(queue, self.now)
                outcomes.note_error(self.source, self.now, f"Reading OWNERS files: {error}")
                self._advance()
        else:
            with self._committing():
                owners.record(repo, queue, files, self.now)
                self._advance()

    def _outage(self, batch: list[WantedItem], results: list[Result]) -> str | None:
        """Describe an outage of details alone, in which going on would set every item aside."""
        broken = [result for result in results if isinstance(result, Broken)]
        if any(isinstance(result, FetchedItem) for result in results):
            self.cursor.items_broken = 0
        elif broken and not batch[0].failures:
            self.cursor.items_broken += len(broken)
            if self.cursor.items_broken > _PLAUSIBLY_BROKEN:
                return f"GitHub lists items but gives none of their details. {broken[0].reason}"
        return None

    def _lightest_request(self) -> Listing:
        """Ask for one item. If even this raises, there is an outage and no item is to blame."""
        after = {ItemType.PR: None}
        return list_items(self.client, self.source.name, after, size=1, order=ListOrder.CREATED)

    def _advance(self) -> None:
        source, cursor = self.source, self.cursor
        cursor.times_throttled = 0
        scan = self._running_scan()
        if scan and scan.is_listed and not self._waiting(scan):
            scans.finish(source, cursor, scan, self.now)
            scan = self._running_scan()
        if quota := self._quota():
            source.quota_remaining, source.quota_limit = quota.remaining, quota.limit
            source.quota_resets_at = quota.resets_at

        waiting = self._waiting(scan)
        source.priority = scan.purpose if scan else Purpose.POLL
        if not cursor.scans:
            cursor.backfill = None
        if owners.have_turn(source.name, cursor):
            outcomes.advanced(source, self.now, scans.progress_of_owners(cursor.owners))
        elif scan:
            outcomes.advanced(source, self.now, scans.progress_of_scan(scan, waiting))
        elif waiting or cursor.wants_checks or cursor.next_poll_at == BEGINNING:
            outcomes.advanced(source, self.now, scans.progress_of_changes(waiting))
        else:
            outcomes.caught_up(source, self.now, cursor.next_poll_at)

    def _handle(self, error: GitHubError) -> None:
        if isinstance(error, NoRepositoryError) and self.cursor.watermark:
            set_private(self.source.name, is_private=True)
        if isinstance(error, RateLimitedError):
            self._pause(error)
        elif isinstance(error, RefusedError):
            outcomes.failed(self.source, self.now, error, _RETRY_REFUSED_IN)
        else:
            outcomes.stumbled(self.source, self.now, error)

    def _wait_for(self, quota: Quota, *, is_poll: bool) -> None:
        if is_poll:
            self._pause(RateLimitedError(_SAVING_QUOTA, quota.resets_at - self.now))
            return
        outcomes.note_error(self.source, self.now, _SAVING_QUOTA)
        self.source.state = Source.State.RATE_LIMITED
        self.source.due_at = min(quota.resets_at, self.cursor.next_poll_at)

    def _pause(self, error: RateLimitedError) -> None:
        """Make every repository wait, since the limit is the token's."""
        wait = error.wait or _FIRST_THROTTLE * 2 ** min(self.cursor.times_throttled, 5)
        self.cursor.times_throttled += 1
        until = self.now + wait + timedelta(seconds=1)
        Source.objects.filter(kind=Source.Kind.GITHUB, due_at__lt=until).update(due_at=until)
        outcomes.note_error(self.source, self.now, error)
        self.source.state, self.source.due_at = Source.State.RATE_LIMITED, until
