"""This package writes Slack messages, and delivers them through an outbox."""
