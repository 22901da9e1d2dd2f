"""When a SIG meets, and what Slack is told around that."""
