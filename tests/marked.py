"""Pictures with a marker in every name, and a search for it in exports."""

import shutil

from PIL import Image
from pypdf import PdfReader

MARKER = "Zqxdoe"


def marked(source, parent, folder="ward"):
    path = parent / f"{MARKER} {folder}" / f"{MARKER} cell.png"
    path.parent.mkdir(exist_ok=True)
    shutil.copy(source, path)
    return path


def text_of(path):
    """With what is compressed in a PDF, and in a picture's metadata."""
    text = path.read_bytes().decode("latin-1")
    if path.suffix == ".pdf":
        pdf = PdfReader(path, strict=True)
        text += repr(pdf.metadata) + "".join(page.extract_text() for page in pdf.pages)
    if path.suffix in (".png", ".gif"):
        with Image.open(path) as image:
            image.load()
            text += repr(image.info)
    return text


def leaks(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert files
    return [path.name for path in files if MARKER.lower() in f"{path.relative_to(folder)} {text_of(path)}".lower()]
