"""A SIG's pull requests and issues: lanes, queues and the weekly table."""
