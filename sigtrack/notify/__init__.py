"""Slack messages, and the outbox that delivers them."""
