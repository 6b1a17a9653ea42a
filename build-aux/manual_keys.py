"""Usage: manual_keys.py PROGRAM MANUAL

Rewrites the manual's list of keys from the program's own table.
"""
import re
import subprocess
import sys
from pathlib import Path

LIST_START = ".Bl -tag -width Shift-Tab -compact\n"


def key_list(program: str) -> str:
    usage = subprocess.run([program, "--help"], check=True, capture_output=True, text=True).stdout
    keys = re.findall(r"^  (\S.*?)  +(.*)$", usage.partition("\nKeys:\n")[2], re.MULTILINE)
    return LIST_START + "".join(f".It \\&{names}\n{text}\n" for names, text in keys) + ".El\n"


if __name__ == "__main__":
    manual = Path(sys.argv[2])
    before, _, after = manual.read_text().partition(LIST_START)
    manual.write_text(before + key_list(sys.argv[1]) + after.partition(".El\n")[2])
