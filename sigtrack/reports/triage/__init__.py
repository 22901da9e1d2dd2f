"""These reports sort a SIG's pull requests and issues into lanes, queues and the weekly table."""
