"""Start Counterlens: the window, or a command."""

import sys

from counterlens.cli import main

if __name__ == "__main__":
    sys.exit(main())
