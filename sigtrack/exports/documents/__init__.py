"""How each report is laid out as a document."""
