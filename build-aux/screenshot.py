"""Usage: screenshot.py PROGRAM PICTURE

Runs the demo in tmux until one socket's memory is misplaced, and draws the screen.
"""
import subprocess
import sys
import tempfile
import time

import picture

COLUMNS, ROWS = 120, 32
SECONDS = 36


def main(program: str, target: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        tmux = ["tmux", "-u", "-f", "/dev/null", "-S", f"{home}/socket"]
        subprocess.run([*tmux, "new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), "env", "TERM=xterm-256color",
                        "LC_ALL=C.UTF-8", f"XDG_CONFIG_HOME={home}", program, "--demo", "-d", "350ms"], check=True)
        try:
            time.sleep(SECONDS)
            capture = subprocess.run([*tmux, "capture-pane", "-e", "-N", "-p"], check=True, capture_output=True, text=True)
        finally:
            subprocess.run([*tmux, "kill-server"], check=False)
    picture.render(capture.stdout, COLUMNS).quantize(128).save(target, optimize=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
