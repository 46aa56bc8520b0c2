"""Run `bnqa` as a user does."""

import os
import subprocess
import sys

COMMAND = [sys.executable, "-m", "flows.cli"]


def bnqa(*arguments, check=True, env=None):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        env=os.environ | (env or {}),
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done
