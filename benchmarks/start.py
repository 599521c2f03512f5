"""Seconds from starting a command to its window being on the screen. Needs X11 and xdotool.

python benchmarks/start.py COMMAND...
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

RUNS = 7


def seconds_to_window(command: list[str]) -> float:
    """Each start is a first one, with an empty data folder."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        with subprocess.Popen(command, env=os.environ | {"COUNTERLENS_DATA": folder}) as app:
            search = ["xdotool", "search", "--all", "--onlyvisible", "--pid", str(app.pid), "--name", "Counterlens"]
            while subprocess.run(search, capture_output=True).returncode:
                if app.poll() is not None:
                    sys.exit("The command ended without a window.")
                time.sleep(0.03)
            seconds = time.perf_counter() - start
            app.terminate()
    return seconds


if __name__ == "__main__":
    times = [seconds_to_window(sys.argv[1:]) for _ in range(RUNS)]
    print(f"First {times[0]:.2f} s, median {statistics.median(times):.2f} s, most {max(times):.2f} s")
