"""The app's only use of the network: fetching a built-in model's files from Hugging Face."""

import hashlib
import logging
import threading
from concurrent.futures import Future, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from counterlens.core.errors import InputError, first_line
from counterlens.core.files import temporary_folder
from counterlens.core.tasks import Cancelled, Progress, Task


@dataclass(frozen=True)
class HubFile:
    repository: str
    revision: str
    name: str
    kilobytes: int
    sha256: str


def download(file: HubFile, model: str) -> Task[bytes]:
    """The file's content, verified. Raises `InputError` if it cannot be fetched or is not the expected one."""
    transfer = _Transfer(file)
    # The hub's client blocks, at times for long. A daemon thread can be left behind on cancel or exit.
    threading.Thread(target=transfer.run, daemon=True).start()
    try:
        while not wait([transfer.content], timeout=0.05).done:
            yield Progress(f"Downloading {model}", transfer.received // 1000, file.kilobytes, "kB")
    finally:
        transfer.abandoned = True
    try:
        content = transfer.content.result()
    except Exception as error:
        raise InputError(
            f"{model} must be downloaded once, but huggingface.co could not be reached "
            f"({first_line(error.__cause__ or error)}); check the network connection and try again."
        ) from error
    if hashlib.sha256(content).hexdigest() != file.sha256:
        raise InputError(f"The download of {model} does not match its checksum and was discarded; try again.")
    return content


class _Transfer:
    def __init__(self, file: HubFile) -> None:
        self.file = file
        self.received = 0
        self.abandoned = False
        self.content: Future[bytes] = Future()

    def run(self) -> None:
        try:
            self.content.set_result(self._fetch())
        except Exception as error:
            self.content.set_exception(error)

    def _fetch(self) -> bytes:
        from huggingface_hub import constants, hf_hub_download  # Slow to import, and needed only once.

        transfer = self

        class Counter(tqdm):
            def __init__(self, **options: Any) -> None:
                super().__init__(**options | {"disable": True})

            def update(self, n: float | None = 1) -> None:
                if transfer.abandoned:
                    raise Cancelled
                transfer.received += int(n or 0)

        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        # By default progress comes in steps of 10 MB, most of the file, or through a second client and its own hosts.
        constants.DOWNLOAD_CHUNK_SIZE = 1 << 18
        constants.HF_HUB_DISABLE_XET = True
        with temporary_folder() as folder:
            path = hf_hub_download(
                self.file.repository,
                self.file.name,
                revision=self.file.revision,
                cache_dir=folder,
                force_download=True,  # Fails at once without a network, instead of retrying for half a minute.
                token=False,
                tqdm_class=Counter,
            )
            return Path(path).read_bytes()
