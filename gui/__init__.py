"""The window. It draws the document and drives the tasks of `core`, and computes nothing itself."""

import os

os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"  # Otherwise pyqtgraph prefers any PyQt that happens to be installed.
