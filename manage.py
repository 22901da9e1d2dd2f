#!/usr/bin/env python
from sigtrack.cli import main

if __name__ == "__main__":
    main()
