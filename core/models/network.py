"""An ONNX file, running on this machine."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from counterlens.core.errors import InputError, first_line
from counterlens.core.files import sha256
from counterlens.core.tasks import check_cancelled, interruptible

# The runtime's own default list can hold a provider that sends the pictures to a server.
LOCAL_PROVIDERS = ("CUDAExecutionProvider", "DmlExecutionProvider", "CPUExecutionProvider")
ONLY_FATAL_MESSAGES = 4

# For a program that imported the runtime before us, and so before the environment switched this off.
onnxruntime.disable_telemetry_events()


class Network:
    """Runs an ONNX file. Its failures become `InputError`, and stopping the task interrupts it mid-run."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.sha256 = sha256(path)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = ONLY_FATAL_MESSAGES
        # Threads that spin on between runs would take the cores from rendering and from the window.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        providers = [name for name in LOCAL_PROVIDERS if name in onnxruntime.get_available_providers()]
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers=providers, enable_fallback=False)
        except Exception as error:  # The runtime's errors share no narrower base class.
            if "INVALID_PROTOBUF" in str(error) or "No graph was found" in str(error):
                raise InputError(f"{path.name} is not an ONNX model, or is damaged.") from error
            raise InputError(f"{path.name} cannot be loaded: {_cause(error)}.") from error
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


def _cause(error: Exception) -> str:
    """The runtime's message without its leading error codes."""
    return re.sub(r"^Load model from .* failed:", "", first_line(error).split(" : ", 3)[-1])
