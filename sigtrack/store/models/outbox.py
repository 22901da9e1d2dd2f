"""These tables hold the messages for feeds and Slack. None holds a webhook's secret URL."""

from django.db import models


class Notice(models.Model):
    """A row holds a digest, a reminder or a batch of alerts, whether or not Slack gets it."""

    key = models.TextField(unique=True)
    sig = models.TextField()
    at = models.DateTimeField()
    message = models.JSONField()  # see `notify.message.Message`
    is_complete = models.BooleanField()  # or else it came before its sources had been read


class OutboxMessage(models.Model):
    """A message's webhook is looked up when it is sent, so it follows one that is replaced."""

    class State(models.TextChoices):
        QUEUED = "queued"
        SENT = "sent"
        FAILED = "failed"  # Slack refused this message
        EXPIRED = "expired"  # what it announces passed first, or was called off

    key = models.TextField(unique=True)
    sig = models.TextField()
    kind = models.TextField()
    payload = models.JSONField()
    state = models.TextField(default=State.QUEUED, db_index=True)
    created_at = models.DateTimeField()
    expires_at = models.DateTimeField(null=True)
    retry_at = models.DateTimeField(null=True)
    sent_at = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(default="")


class Hook(models.Model):
    fingerprint = models.TextField(primary_key=True)  # a hash of the URL
    free_at = models.DateTimeField()  # until then it is in use, resting or rate limited
    dead_at = models.DateTimeField(null=True)
    error = models.TextField(default="")


class Watch(models.Model):
    """A row holds what the alerts last saw of a SIG."""

    sig = models.TextField(primary_key=True)
    due_at = models.DateTimeField()
    looked_at = models.DateTimeField(null=True)
    basis = models.TextField(default="")  # a hash of which data there was to see
    seen = models.JSONField(default=dict)  # when each alert last held, by its key
