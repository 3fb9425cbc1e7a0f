"""The `warplint` command of the wheel, which is also `python -m warplint`."""
import os
import signal
import sys

from warplint._program import environment, executable


def main() -> None:
    for number in signal.SIGPIPE, signal.SIGXFSZ:  # Python ignores them, and a new program would inherit that
        signal.signal(number, signal.SIG_DFL)
    os.execve(executable(), [executable(), *sys.argv[1:]], environment())


if __name__ == "__main__":
    main()
