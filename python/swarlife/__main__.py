"""The `swarlife` command, which is also `python -m swarlife`."""

import os
import signal
import sys

from . import _native


def main() -> None:
    """Runs the command line, and exits with its code."""
    # The command saves its work on Ctrl-C, and must not get a KeyboardInterrupt afterwards.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if "XDG_RUNTIME_DIR" not in os.environ and "MESA_VK_DEVICE_SELECT" not in os.environ:
        # Keeps Mesa's drivers from printing an error about a desktop that is not there.
        os.environ["NODEVICE_SELECT"] = "1"
    name = "swarlife" if sys.argv[0].endswith("__main__.py") else sys.argv[0]
    sys.exit(_native.run_program([name, *sys.argv[1:]]))


if __name__ == "__main__":
    main()
