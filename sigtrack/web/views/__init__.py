"""Each view asks for a report and picks a template."""
