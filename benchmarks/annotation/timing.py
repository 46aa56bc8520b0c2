"""The times of named calls, against the limit that every endpoint has."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

LIMIT_MS = 300


class Timings:
    def __init__(self) -> None:
        self._times: defaultdict[str, list[float]] = defaultdict(list)

    def __call__(self, name: str, call: Callable[..., Any], /, *given: Any, **named: Any) -> Any:
        began = time.perf_counter()
        result = call(*given, **named)
        self._times[name].append(1000 * (time.perf_counter() - began))
        return result

    def report(self) -> None:
        print(f"{'milliseconds':60} calls  median  slowest")
        for name, times in self._times.items():
            figures = f"{len(times):5} {statistics.median(times):7.0f} {max(times):8.0f}"
            print(f"{name:60} {figures}{'  over the limit' * (max(times) > LIMIT_MS)}")
