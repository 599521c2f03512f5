"""Names of classes and segments, as other programs' files give them."""

import re
import unicodedata

TERMINAL_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
"""Colours and the like, which a list keeps when it was made with `ls` or `grep`."""
CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def plain_name(text: str) -> str:
    """One line that can be printed, saved and typed again."""
    text = text.encode(errors="replace").decode()  # JSON can spell half a character, which no file can hold.
    text = CONTROL_CHARACTER.sub(" ", TERMINAL_CODE.sub("", text))
    return " ".join(unicodedata.normalize("NFC", text).split())  # macOS stores accents apart from their letters.


def plain(text: str) -> str:
    """Without what differs between typings of one name. An apostrophe is how spreadsheets mark text."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().replace("_", " ").lstrip("'").split())
