"""The time and memory of a command, as the shell would run it."""

import os
import subprocess
import tempfile
import time


def timed(name: str, *command: object, **options) -> float:
    """Prints the figures and returns the seconds. `options` are Popen's.

    The memory is the largest process's, and counts the caller's own until the command starts.
    """
    with tempfile.TemporaryFile("w+") as log:
        started, options = time.perf_counter(), {"stdout": log, "stderr": log} | options
        process = subprocess.Popen(list(map(str, command)), **options)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
        if status:
            log.seek(0)
            raise SystemExit(f"{name} failed:\n{log.read()}")
    print(f"{name:38} {seconds:7.2f} s {cpu:7.2f} CPU s {usage.ru_maxrss >> 10:6} MB", flush=True)
    return seconds
