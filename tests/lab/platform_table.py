"""Usage: platform_table.py MODELLED DOCUMENT

Rewrites the document's table of platform against metric, from what each description gives on the lab's machines.
"""
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import tree
from machines import MACHINES
from model import Machine

COLUMNS = {"Read, write": "dram_read", "Total": "dram_total", "Peak": "dram_peak", "Local": "local_write",
           "Remote": "remote_write", "Latency": "read_latency", "LLC misses": "llc_miss_ratio",
           "L1D, L2": "l2_miss_ratio", "IPC": "ipc"}
MARKS = {"estimated": "est.", "partial": "part"}


def output_on(program: str, machine: Machine, *arguments: str) -> str:
    with tempfile.TemporaryDirectory() as root:
        tree.write_modelled(machine, Path(root))
        env = {"SYSFS_PATH": f"{root}/sys", "PROCFS_PATH": f"{root}/proc", "UNCORETOP_MODEL": f"{root}/model"}
        return subprocess.run([program, "--format", "json", *arguments], env=env, check=True, capture_output=True,
                              text=True).stdout


def row(program: str, platform: str, machines: dict[str, Machine]) -> str:
    """Each cell is from the first of the platform's machines that has the metric."""
    cells: dict[str, str] = {}
    groups: dict[str, None] = {}
    for machine in machines.values():
        total = json.loads(output_on(program, machine, "-n1", "-d10ms"))["total"]
        for name in (total.keys() & COLUMNS.values()) - cells.keys():
            unchecked = "†" * (name not in machine.truth["total"])
            cells[name] = MARKS.get(total.get("quality", {}).get(name), "yes") + unchecked
        optional = [metric["groups"] for metric in map(json.loads, output_on(program, machine, "list").splitlines())
                    if "formula" in metric and not metric.get("default")]
        sizes = Counter(group for names in optional for group in names)
        groups |= {max(reversed(names), key=sizes.__getitem__): None for names in optional}
    return " | ".join([f"| `{platform}`", *(cells.get(name, "") for name in COLUMNS.values()), ", ".join(groups),
                       ", ".join(machines)]) + " |\n"


def table(program: str) -> str:
    platforms: dict[str, dict[str, Machine]] = {}
    for name, make in MACHINES.items():
        machine = make(random.Random(1))
        if machine.platform:
            platforms.setdefault(machine.platform, {})[name] = machine
    titles = ["Platform", *COLUMNS, "Groups on request", "Checked on the models"]
    return (f"| {' | '.join(titles)} |\n{'|---' * len(titles)}|\n" +
            "".join(row(program, platform, machines) for platform, machines in platforms.items()))


if __name__ == "__main__":
    document = Path(sys.argv[2])
    fresh = table(sys.argv[1])
    document.write_text(re.sub(r"\| Platform \|.*\n(\|.*\n)*", lambda _: fresh, document.read_text(), count=1))
