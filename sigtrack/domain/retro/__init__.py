"""These rules find what a finished release teaches."""
