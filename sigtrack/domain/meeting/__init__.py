"""These rules say when a SIG meets, and what Slack is told around that."""
