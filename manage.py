#!/usr/bin/env python
"""The `handrail` command, under the name Django users expect."""

from config.cli import main

if __name__ == "__main__":
    main()
