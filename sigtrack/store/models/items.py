"""Item and Event are raw facts. The other tables are derived from them and can be rebuilt.

Text from GitHub goes in TextField, since PostgreSQL refuses an over-long varchar.
"""

from django.db import models
from django.db.models.functions import Lower

from sigtrack.domain.times import FOREVER
from sigtrack.store.fields import AsksField, InstantField, MomentsField, NamesField


class Item(models.Model):
    """A row holds a pull request or issue as last seen; see `domain.items.Item`."""

    repo = models.TextField()
    number = models.PositiveIntegerField()
    type = models.TextField()
    state = models.TextField()
    author = models.TextField(null=True)
    created_at = InstantField()
    updated_at = InstantField()
    closed_at = InstantField(null=True)
    gone_at = InstantField(null=True)
    fetched_at = models.DateTimeField(null=True)  # by GitHub's clock; null if from an archive
    digest = models.TextField()  # of all the facts, so that an unchanged copy writes nothing
    derived_with = models.TextField(default="")  # the digest of the rules; see `items.derive`
    draft = models.BooleanField()
    base = models.TextField(null=True)
    head = models.TextField(null=True)
    checks = models.TextField(null=True)
    failing_jobs = models.JSONField(default=list)
    tide = models.TextField(null=True)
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
    earlier_bodies = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repo", "number"], name="item_ref")]
        indexes = [
            models.Index(fields=["derived_with"], name="item_by_rules"),
            # For the search box.
            models.Index(fields=["number"], name="item_by_number"),
        ]


class Event(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="events", db_index=False)
    position = models.PositiveIntegerField()  # in the timeline
    at = InstantField()
    type = models.TextField()
    actor = models.TextField(null=True)
    subject = models.TextField()
    text = models.TextField()

    class Meta:
        indexes = [
            # With the type, most events are ruled out without reading their rows.
            models.Index(fields=["item", "at", "type"], name="event_by_item"),
            # With the actor itself, the index alone can answer.
            models.Index(Lower("actor"), "at", "actor", name="event_by_actor"),
        ]


class Span(models.Model):
    """A row says how an item stood through [start, end); see `domain.history`."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="spans", db_index=False)
    start = InstantField()
    end = InstantField()
    # The item's, so that a page's thousands of rows need no join.
    repo = models.TextField()
    number = models.PositiveIntegerField()
    type = models.TextField()
    author = models.TextField(null=True)
    created_at = InstantField()
    updated_at = InstantField()
    base = models.TextField(null=True)
    head = models.TextField(null=True)
    checks = models.TextField(null=True)
    failing_jobs = NamesField(default="")
    tide = models.TextField(null=True)
    # The span's own.
    state = models.TextField()
    closed_at = InstantField(null=True)
    milestone = models.TextField(null=True)
    sigs = models.TextField()  # see `fields.join_tags`
    draft = models.BooleanField()
    estimated = models.BooleanField()
    lane = models.TextField(null=True)  # null unless it is open
    lane_since = InstantField()
    title = models.TextField()
    labels = NamesField()
    assignees = NamesField()
    changes_requested_by = NamesField()
    reviewers = NamesField()
    unanswered = NamesField(default="")
    answered = NamesField(default="")
    withdrawn = NamesField(default="")
    new_to = NamesField(default="")
    asks = AsksField(default="")
    mentions = NamesField(default="")
    requested = NamesField(default="")
    involved = NamesField()  # all who wait on it or are waited for, in lower case
    # See `domain.history.activity.presences_of`.
    anyone_active = MomentsField()
    author_active = MomentsField()
    others_active = MomentsField()
    mentioned = MomentsField(default="")
    responsible_active = MomentsField(default="")

    class Meta:
        indexes = [
            models.Index(fields=["item", "end", "start"], name="span_by_item"),
            models.Index(
                fields=["milestone", "state", "item"],
                condition=models.Q(milestone__isnull=False),
                name="span_by_milestone",
            ),
        ]


class Presence(models.Model):
    """A row says when an item matters to a SIG; see `domain.history.activity.presences_of`."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="presences")
    sig = models.TextField()
    bin = models.IntegerField()  # see `store.items.bins`
    start = InstantField()
    end = InstantField()
    # The item's, so that the index alone can answer.
    repo = models.TextField()
    number = models.PositiveIntegerField()
    type = models.TextField()

    class Meta:
        indexes = [
            models.Index(
                fields=["sig", "bin", "end", "start", "type", "repo", "number", "item"],
                name="presence_by_bin",
            )
        ]


class Participant(models.Model):
    """A row holds someone whom an item names; see `domain.history.activity.participants`."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="participants")
    key = models.TextField()  # the login in lower case
    login = models.TextField()
    since = InstantField()
    responded_at = InstantField(null=True)
    # The item's.
    repo = models.TextField()
    type = models.TextField()
    folders = NamesField()  # of a pull request that they reviewed

    class Meta:
        indexes = [
            models.Index(fields=["key", "since", "login"], name="participant_by_login"),
            models.Index(
                fields=["repo", "type", "responded_at"],
                condition=models.Q(responded_at__isnull=False),
                name="participant_by_response",
            ),
        ]


class KepLink(models.Model):
    """A row holds what `item` says about a pull request's KEP; see `domain.keps.links`.

    The pull request is the item itself, or one that a tracking issue lists and we may not hold.
    """

    item = models.ForeignKey(Item, models.CASCADE, related_name="kep_links")
    kep = models.PositiveIntegerField()
    repo = models.TextField()
    number = models.PositiveIntegerField()
    basis = models.TextField()
    since = InstantField()
    until = InstantField(default=FOREVER)
    stage = models.TextField(null=True)
    release = models.TextField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["kep"], name="link_by_kep"),
            models.Index(fields=["repo", "number"], name="link_by_pull_request"),
        ]


class TrackingRemark(models.Model):
    """A row holds what else a tracking issue says; see `domain.keps.tracking_body`."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="remarks")
    since = InstantField()
    until = InstantField()
    folder_number = models.PositiveIntegerField(null=True)
    needs_no_docs = models.BooleanField()
    stage = models.TextField(null=True)
    release = models.TextField(null=True)


class Pace(models.Model):
    """A row says when a pull request first got each mark of progress; see `domain.retro.pace`."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="paces")
    sig = models.TextField()
    repo = models.TextField()
    created_at = InstantField()
    labelled_at = InstantField()
    lgtm_at = InstantField(null=True)
    approved_at = InstantField(null=True)
    merged_at = InstantField(null=True)
    closed_at = InstantField(null=True)

    class Meta:
        indexes = [models.Index(fields=["sig", "created_at"], name="pace_by_creation")]


class MergeCase(models.Model):
    """A row holds the weeks in which a pull request was of one kind; see `domain.forecast`."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    repo = models.TextField()
    kind = models.TextField()
    first_week = models.IntegerField()
    last_week = models.IntegerField()
    merged_at = InstantField(null=True)

    class Meta:
        indexes = [
            # The index alone can answer.
            models.Index(
                fields=["repo", "last_week", "first_week", "kind", "merged_at"], name="case_by_week"
            )
        ]


class FailureIssue(models.Model):
    """A row marks an issue that may report a failing job or test; see `domain.ci.issues`."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    repo = models.TextField()
    number = models.PositiveIntegerField()
    start = InstantField()
    end = InstantField(db_index=True)  # when it was last closed
    mentions = models.JSONField()


class SearchText(models.Model):
    """A row holds an item's words for the database's full-text index; see `items.search`.

    An item has a row for each title that it has had, and `created_at` is when it got that one.
    On SQLite, triggers keep the index. A migration that alters this table must make them again.
    """

    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    repo = models.TextField()
    number = models.PositiveIntegerField()
    is_issue = models.BooleanField()
    is_open = models.BooleanField()
    created_at = InstantField()
    title = models.TextField()
    body = models.TextField()


class TitledRow(models.Model):
    """A row holds while its issue had one title, through [start, end).

    Times are Unix seconds: an issue has dozens of these rows, and text would treble their size.
    """

    item = models.ForeignKey(Item, models.CASCADE, related_name="%(class)ss")
    number = models.PositiveIntegerField()
    opened = models.BigIntegerField()
    start = models.BigIntegerField()
    end = models.BigIntegerField()

    class Meta:
        abstract = True


class IssueTerm(TitledRow):
    """A row holds a term of an issue's title or description; see `domain.triage.similarity`."""

    term = models.TextField()
    weight = models.IntegerField()

    class Meta:
        indexes = [
            # The index alone can answer.
            models.Index(
                fields=["term", "opened", "number", "start", "end", "weight", "item"],
                name="issue_by_term",
            )
        ]


class TitleForm(TitledRow):
    """A row holds an issue's title, or a shortening of it; see `domain.triage.similarity`."""

    digest = models.BigIntegerField()  # of the repository and the form
    is_whole = models.BooleanField()

    class Meta:
        indexes = [
            models.Index(fields=["digest", "is_whole", "opened", "number"], name="issue_by_title")
        ]
