"""A report is a function from a scope to a frozen object that every outlet draws from."""
