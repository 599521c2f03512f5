"""Where the bundled program starts."""

import multiprocessing
import sys

if __name__ == "__main__":
    multiprocessing.freeze_support()  # A worker process is this same program, and turns off here.
    from counterlens.cli import main

    sys.exit(main())
