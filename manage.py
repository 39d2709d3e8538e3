#!/usr/bin/env python
"""The `studyshelf` command, from a checkout."""

from portal.cli import main

if __name__ == "__main__":
    main()
