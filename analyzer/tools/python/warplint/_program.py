"""Runs the executable."""
from __future__ import annotations

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory


class Error(Exception):
    """The call was wrong, or something that was asked for could not be analyzed."""


def executable() -> str:
    own = Path(__file__).parent / "native/bin/warplint"
    found = os.environ.get("WARPLINT") or (str(own) if own.exists() else shutil.which("warplint"))
    if not found:
        raise Error("the program warplint is not on the PATH; install the wheel, or name it in $WARPLINT")
    return found


def environment() -> dict[str, str]:
    """PyTorch's headers are those of this Python, whether or not its environment is active."""
    return {"WARPLINT_PYTHON": sys.executable, **os.environ}


@dataclass(frozen=True)
class Input:
    """All that says what to analyze. A result keeps it, so that it can be shown in another form."""
    words: tuple[str, ...] = ()
    text: str = ""  # for standard input
    folder: TemporaryDirectory[str] | None = None  # of files that were written for it

    def run(self, *command: str) -> subprocess.CompletedProcess[str]:
        """Raises an Error if there is no output."""
        done = subprocess.run([executable(), *command, *self.words], input=self.text, capture_output=True, encoding="utf-8",
                              errors="replace", env=environment())
        if not done.stdout:
            raise Error(done.stderr.strip().removeprefix("warplint: error: ") or f"warplint ended with status {done.returncode}")
        return done
