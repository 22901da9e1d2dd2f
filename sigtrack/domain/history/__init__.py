"""What an item's timeline tells about its past."""
