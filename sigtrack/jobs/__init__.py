"""Work that spans sources and reports: what runs by the clock, and forgetting a repository."""
