"""An ONNX file, running on this machine."""

import hashlib
import mmap
import os
import re
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import onnxruntime
from numpy.typing import NDArray

from counterlens.core.errors import InputError, first_line
from counterlens.core.files import reading
from counterlens.core.tasks import check_cancelled, interruptible

# The runtime's own default list can hold a provider that sends the pictures to a server.
LOCAL_PROVIDERS = ("CUDAExecutionProvider", "DmlExecutionProvider", "CPUExecutionProvider")
ONLY_FATAL_MESSAGES = 4
# How protobuf stores the name of a weights file. Finding it so spares importing `onnx` and parsing the whole graph.
WEIGHTS_LOCATION = re.compile(rb"\n\x08location\x12([\x01-\x7f]|[\x80-\xff]\x01)")
UNKNOWN_OPERATOR = re.compile(
    r"([\w.:]+)\(-?\d+\) is not a registered|No Op registered for (\w+)|implementation for (\w+)"
)

# For a program that imported the runtime before us, and so before the environment switched this off.
onnxruntime.disable_telemetry_events()

_sessions: WeakValueDictionary[str, onnxruntime.InferenceSession] = WeakValueDictionary()
"""By the model's hash. Undo steps and studies keep their models, and would each hold a copy of the weights."""


class Network:
    """Runs an ONNX file. Its failures become `InputError`, and stopping the task interrupts it mid-run."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with reading(path) as file:
            digest = hashlib.file_digest(file, "sha256")
            weights = _weights_files(path, file.fileno())
        # Two trainings of one network can differ in their weights files alone.
        self.files = [path, *filter(os.path.isfile, weights)]
        for each in self.files[1:]:
            with reading(each) as file:
                hashlib.file_digest(file, lambda: digest)
        self.sha256 = digest.hexdigest()
        self._session = _sessions[self.sha256] = _sessions.get(self.sha256) or _session_for(path, weights)
        self.inputs = self._session.get_inputs()
        self.outputs = self._session.get_outputs()
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def __call__(self, *tensors: NDArray[Any]) -> list[Any]:
        options = onnxruntime.RunOptions()
        options.log_severity_level = ONLY_FATAL_MESSAGES
        feed = {port.name: tensor for port, tensor in zip(self.inputs, tensors, strict=True)}
        with interruptible(partial(setattr, options, "terminate", True)):
            try:
                return self._session.run(None, feed, options)
            except Exception as error:
                check_cancelled()
                raise InputError(f"{self.path.name} failed to run: {_cause(error)}.") from error

    def holds(self, text: bytes) -> bool:
        """Whether the file has these bytes, which is far quicker to learn than its graph."""
        with reading(self.path) as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return content.find(text) >= 0


def _session_for(path: Path, weights: list[Path]) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = ONLY_FATAL_MESSAGES
    # Threads that spin on between runs would take the cores from rendering and from the window.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.enable_cpu_mem_arena = False  # It would keep the memory of the largest run for good, and is no quicker.
    providers = [name for name in LOCAL_PROVIDERS if name in onnxruntime.get_available_providers()]
    try:
        return onnxruntime.InferenceSession(path, options, providers=providers, enable_fallback=False)
    except Exception as error:  # The runtime's errors share no narrower base class.
        raise InputError(_why_unloadable(path, weights, error)) from error


def _weights_files(path: Path, descriptor: int) -> list[Path]:
    if not os.fstat(descriptor).st_size:
        return []
    with mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ) as content:
        names = {content[found.end() : found.end() + found[1][0]] for found in WEIGHTS_LOCATION.finditer(content)}
    return [path.parent / name.decode(errors="replace") for name in sorted(names)]


def _why_unloadable(path: Path, weights: list[Path], error: Exception) -> str:
    if "INVALID_PROTOBUF" in str(error) or "No graph was found" in str(error):
        return f"{path.name} is not an ONNX model, or is damaged."
    if missing := [each.name for each in weights if not os.path.isfile(each)]:  # noqa: PTH113 (never raises)
        return f"{path.name} keeps its weights in {missing[0]}, which is missing; put it in the same folder."
    if unknown := UNKNOWN_OPERATOR.search(str(error)):
        return (
            f"{path.name} uses the operator {unknown[unknown.lastindex or 0]} in a form that ONNX Runtime does not "
            "support; ask for an export with standard operators and 32-bit floats."
        )
    return f"{path.name} cannot be loaded: {_cause(error)}."


def _cause(error: Exception) -> str:
    """The runtime's message without its leading error codes."""
    return re.sub(r"^Load model from .* failed:", "", first_line(error).split(" : ", 3)[-1])
