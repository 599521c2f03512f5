"""The time spent inside ONNX Runtime."""

import time
from typing import Any, Self

import onnxruntime


class RuntimeClock:
    """While entered, it adds up the `seconds` of every run. Runs in several threads at once each count in full."""

    def __enter__(self) -> Self:
        self.seconds, self._run = 0.0, onnxruntime.InferenceSession.run

        def timed_run(*arguments: Any) -> Any:
            started = time.perf_counter()
            outputs = self._run(*arguments)
            self.seconds += time.perf_counter() - started
            return outputs

        onnxruntime.InferenceSession.run = timed_run
        return self

    def __exit__(self, *_: object) -> None:
        onnxruntime.InferenceSession.run = self._run
