"""These rules say what a KEP is, which release it is in, and how it fared."""
