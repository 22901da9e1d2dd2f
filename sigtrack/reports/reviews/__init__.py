"""These reports show who must review what."""
