"""These modules read GitHub, git and file formats. They return domain objects and use no ORM."""
