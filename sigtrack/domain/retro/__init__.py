"""What a finished release teaches."""
