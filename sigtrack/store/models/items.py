"""Item and Event are raw facts. The other tables are derived from them and can be rebuilt.

Text from GitHub goes in TextField, since PostgreSQL refuses an over-long varchar.
"""

from django.db import models
from django.db.models.functions import Lower

from sigtrack.store.fields import NamesField


class Item(models.Model):
    """A pull request or issue as last seen; see `domain.items.Item`."""

    repo = models.TextField()
    number = models.PositiveIntegerField()
    type = models.TextField()
    state = models.TextField()
    author = models.TextField(null=True)
    created_at = models.DateTimeField()
    updated_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True)
    gone_at = models.DateTimeField(null=True)
    fetched_at = models.DateTimeField(null=True)  # by GitHub's clock; null if from an archive
    digest = models.TextField()  # of all the facts, so that an unchanged copy writes nothing
    draft = models.BooleanField()
    base = models.TextField(null=True)
    head = models.TextField(null=True)
    checks = models.TextField(null=True)
    additions = models.PositiveIntegerField(null=True)
    deletions = models.PositiveIntegerField(null=True)
    changed_files = models.PositiveIntegerField(null=True)
    milestone = models.TextField(null=True)
    title = models.TextField()
    labels = models.JSONField()
    assignees = models.JSONField()
    # The large columns come last: SQLite must read past a column to reach a later one.
    files = models.JSONField()
    body = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repo", "number"], name="item_ref")]


class Event(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="events", db_index=False)
    position = models.PositiveIntegerField()  # in the timeline
    at = models.DateTimeField()
    type = models.TextField()
    actor = models.TextField(null=True)
    subject = models.TextField()
    text = models.TextField()

    class Meta:
        indexes = [
            # With the type and actor, who spoke last is found without reading the rows.
            models.Index(fields=["item", "at", "type", "actor"], name="event_by_item"),
            models.Index(Lower("actor"), "at", name="event_by_actor"),
        ]


class Span(models.Model):
    """How an item stood through [start, end); see `domain.history`."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="spans", db_index=False)
    start = models.DateTimeField()
    end = models.DateTimeField()
    state = models.TextField()
    closed_at = models.DateTimeField(null=True)
    milestone = models.TextField(null=True)
    sigs = models.TextField()  # see `store.tags`
    draft = models.BooleanField()
    estimated = models.BooleanField()
    lane = models.TextField(null=True)  # null unless it is open
    lane_since = models.DateTimeField()
    title = models.TextField()
    labels = NamesField()
    assignees = NamesField()
    changes_requested_by = NamesField()
    reviewers = NamesField()

    class Meta:
        indexes = [
            models.Index(fields=["item", "end", "start"], name="span_by_item"),
            models.Index(
                fields=["milestone", "state"],
                condition=models.Q(milestone__isnull=False),
                name="span_by_milestone",
            ),
        ]


class Presence(models.Model):
    """An index of which items matter to a SIG in a period; see `store.periods`."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="presences")
    sig = models.TextField()
    period = models.IntegerField()

    class Meta:
        indexes = [models.Index(fields=["sig", "period", "item"], name="presence_by_period")]


class KepLink(models.Model):
    """What `item` says about a pull request's KEP; see `domain.keps.links`.

    The pull request is the item itself, or one that a tracking issue lists and we may not hold.
    """

    item = models.ForeignKey(Item, models.CASCADE, related_name="kep_links")
    kep = models.PositiveIntegerField()
    repo = models.TextField()
    number = models.PositiveIntegerField()
    basis = models.TextField()
    since = models.DateTimeField()
    stage = models.TextField(null=True)
    release = models.TextField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["kep"], name="link_by_kep"),
            models.Index(fields=["repo", "number"], name="link_by_pull_request"),
        ]


class Pace(models.Model):
    """When a SIG's pull request first got each mark of progress; see `domain.pace`."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="paces")
    sig = models.TextField()
    repo = models.TextField()
    created_at = models.DateTimeField()
    labelled_at = models.DateTimeField()
    lgtm_at = models.DateTimeField(null=True)
    approved_at = models.DateTimeField(null=True)
    merged_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["sig", "created_at"], name="pace_by_creation")]
