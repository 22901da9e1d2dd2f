"""Who must review what."""
