"""Compares a monitor's JSON lines with a machine's true figures."""
import json
import math
import statistics
from typing import Any

TOLERANCE = 0.03  # emulation blurs multiplexed counts by up to about 2 %
STRAY = 0.4  # the median must meet TOLERANCE; no single sample may be further off than this


def faults(truth: dict[str, Any], samples: list[dict[str, Any]],
           tolerance: float = TOLERANCE) -> tuple[list[str], int, float]:
    """Returns what is wrong, how many figures were compared, and the largest relative error."""
    if any(len(sample.get("sockets", [])) != len(truth["sockets"]) for sample in samples):
        return [f"expected {len(truth['sockets'])} sockets in every sample"], 0, 0
    scopes = [("total", truth["total"], [sample.get("total", {}) for sample in samples])]
    scopes += [(f"socket {n}", row, [sample["sockets"][n] for sample in samples])
               for n, row in enumerate(truth["sockets"])]
    wrong, compared, worst = [], 0, 0.0
    for scope, expected, rows in scopes:
        for name, value in expected.items():
            compared += 1
            seen = [row[name] for row in rows if row.get(name) is not None]
            if value is None:
                if seen:
                    wrong.append(f"{scope} {name}: {seen[0]}, but this hardware cannot measure it")
            elif any(type(figure) not in (int, float) or not math.isfinite(figure) for figure in seen):
                wrong.append(f"{scope} {name}: not all of {seen} are numbers")
            elif len(seen) * 2 <= len(rows):
                wrong.append(f"{scope} {name}: missing, expected {value:.6g}")
            else:
                error = abs(statistics.median(seen) / value - 1)
                worst = max(worst, error)
                # Inbound traffic may be found as dram - local, which leaves it with their blur.
                whole = expected.get(name.replace("inbound", "dram"), value)
                if error > max(tolerance, tolerance / 3 * whole / value):
                    wrong.append(f"{scope} {name}: {statistics.median(seen):.6g}, expected {value:.6g}")
                elif strays := [figure for figure in seen if abs(figure / value - 1) > STRAY]:
                    wrong.append(f"{scope} {name}: {strays[0]:.6g} in one sample, expected {value:.6g}")
    return wrong, compared, worst


def report(title: str, truth: dict[str, Any], output: str) -> int:
    try:
        samples = [json.loads(line) for line in output.splitlines() if line.strip()]
    except ValueError as error:
        print(f"{title}: the output is not JSON lines: {error}")
        return 1
    if not samples or not all(isinstance(sample, dict) for sample in samples):
        print(f"{title}: expected one JSON object a line")
        return 1
    wrong, compared, worst = faults(truth, samples)
    for line in wrong:
        print(line)
    print(f"{title}: {len(wrong)} wrong of {compared} figures, largest error {worst:.2%}")
    return 1 if wrong else 0
