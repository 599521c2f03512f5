"""The fonts that ship with the app, for the PDF and for a window on a system that lacks a script."""

from pathlib import Path

from noto_cjk_sans_otc import FONT_PATH

from counterlens.resources import RESOURCES

FOLDER = RESOURCES / "fonts"
FALLBACKS = (*sorted(FOLDER.glob("NotoSans?*-Regular.ttf")), FOLDER / "DejaVuSans.ttf", Path(str(FONT_PATH)))
"""DejaVu has the symbols, and Armenian and Georgian."""
