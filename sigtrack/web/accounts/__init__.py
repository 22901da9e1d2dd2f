"""This package works out who a visitor is, and what they may do."""
