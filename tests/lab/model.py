"""The vocabulary of a modelled machine, and its translation into pmulab.ko commands."""
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

PER_CPU, CHECK_GROUPS, NO_GROUPS, ALLOW_EXCLUDE, HAS_FIXED, HAS_SOLO, RAW_TYPE = (1 << n for n in range(7))
ALL = (1 << 64) - 1
CPUS_PER_SOCKET = 2
OPS = ("read", "write")

Counts = dict[int, float]  # counts a second, by event config
Formulas = dict[str, Callable[[Counts], float]]


@dataclass
class Filter:
    """A field of selection bits in config (0), config1 or config2; a flow answers to one bit."""
    reg: int
    bits: int
    bit: int
    empty_is_all: bool = True


@dataclass
class Unit:
    cpus: str
    flows: list[str] = field(default_factory=list)

    def flow(self, config: int, rate: float, *filters: Filter, mask: int = ALL, clock: bool = False,
             config1: tuple[int, int] = (0, 0), config2: tuple[int, int] = (0, 0)) -> None:
        """Counts `rate` a second on each event with this config; config1 and 2 are (mask, value)."""
        exact = (mask, config, *config1, *config2)
        padded = (*filters, Filter(0, 0, 0), Filter(0, 0, 0))[:2]
        self.flows.append(" ".join([
            f"flow {round(rate)} {clock:d}", *(f"{n:x}" for n in exact),
            *(f"{f.reg} {f.bits:x} {f.bit:x} {f.empty_is_all:d}" for f in padded)]))


@dataclass
class Pmu:
    name: str
    counters: int
    formats: dict[str, str]
    events: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=lambda: {"cpumask": "@readers"})
    caps: dict[str, str] = field(default_factory=dict)
    rules: int = CHECK_GROUPS
    fixed: int | None = None
    solo: int | None = None
    units: list[Unit] = field(default_factory=list)

    def unit(self, cpus: str) -> Unit:
        self.units.append(Unit(cpus))
        return self.units[-1]

    def folders(self) -> dict[str, dict[str, str]]:
        return {".": self.files, "format": self.formats, "events": self.events, "caps": self.caps}

    def commands(self) -> list[str]:
        rules = self.rules | HAS_FIXED * (self.fixed is not None) | HAS_SOLO * (self.solo is not None)
        lines = [f"pmu {rules} {self.counters} {self.fixed or 0:x} {self.solo or 0:x}"]
        for folder, files in self.folders().items():
            lines += [f"file {folder} {name} {text}" for name, text in files.items()]
        for unit in self.units:
            lines += [f"unit {unit.cpus}", *unit.flows]
        return [*lines, f"publish {self.name}"]


def no_figures() -> dict[str, Any]:
    return {"total": {}, "sockets": []}


@dataclass
class Machine:
    """`truth` holds what a correct monitor reports: bytes/s, ns and ratios; None where it has no value.

    `extra` holds the same for the metrics that have to be asked for.
    """
    package_ids: list[int]
    midr: int | None = None
    x86: tuple[str, int, int] = ("AuthenticAMD", 15, 107)
    pmus: list[Pmu] = field(default_factory=list)
    truth: dict[str, Any] = field(default_factory=no_figures)
    cpus_per_socket: int = CPUS_PER_SOCKET
    files: dict[str, str] = field(default_factory=dict)  # others below /sys; only in a tree
    platform: str = ""  # the description that a monitor should choose
    extra: dict[str, Any] = field(default_factory=no_figures)
    quality: dict[str, str] = field(default_factory=dict)  # the metrics that are "estimated" or "partial"
    needs_tree: bool = False  # QEMU cannot imitate it
    cpu_midrs: dict[int, int] = field(default_factory=dict)  # the CPUs that differ from `midr`; only in a tree

    @property
    def sockets(self) -> range:
        return range(len(self.package_ids))

    @property
    def cpu_count(self) -> int:
        return len(self.package_ids) * self.cpus_per_socket

    def cpus(self, socket: int | None = None) -> str:
        first = (socket or 0) * self.cpus_per_socket
        last = (self.cpu_count if socket is None else first + self.cpus_per_socket) - 1
        return f"{first}-{last}" if last > first else str(first)

    def cpu_range(self, socket: int) -> range:
        return range(socket * self.cpus_per_socket, (socket + 1) * self.cpus_per_socket)

    def midr_of(self, cpu: int) -> int | None:
        return self.cpu_midrs.get(cpu, self.midr)

    def add(self, pmu: Pmu) -> Pmu:
        self.pmus.append(pmu)
        return pmu

    def expect(self, name: str, parts: list[float], wholes: list[float] | None = None, extra: bool = False) -> None:
        """Records a sum per socket, or with `wholes` a ratio, whose total is a ratio of sums."""
        values = [p / w for p, w in zip(parts, wholes)] if wholes else parts
        self.set_truth(name, values, sum(parts) / sum(wholes) if wholes else sum(parts), extra)

    def expect_formulas(self, counts: list[Counts], formulas: Formulas, extra: bool = False) -> None:
        """Records each formula of each socket's counts, and as the total that of their sums."""
        total = summed(counts)
        for name, formula in formulas.items():
            self.set_truth(name, [formula(socket) for socket in counts], formula(total), extra)

    def expect_none(self, *names: str, extra: bool = False) -> None:
        for name in names:
            self.set_truth(name, [None for _ in self.sockets], None, extra)

    def set_truth(self, name: str, values: Sequence[float | None], total: float | None, extra: bool = False) -> None:
        figures = self.extra if extra else self.truth
        rows = figures["sockets"]
        rows += [{} for _ in range(len(values) - len(rows))]
        for row, value in zip(rows, values):
            row[name] = value
        figures["total"][name] = total

    def commands(self) -> list[str]:
        lines = [f"midr 0x{self.midr:016x}"] if self.midr else []
        return lines + [line for pmu in self.pmus for line in pmu.commands()]

    def cpuinfo(self) -> str:
        def body(midr: int | None) -> str:
            if midr:
                return (f"BogoMIPS\t: 2000.00\nFeatures\t: fp asimd cpuid\nCPU implementer\t: {midr >> 24:#04x}\n"
                        f"CPU architecture: 8\nCPU variant\t: {midr >> 20 & 15:#x}\n"
                        f"CPU part\t: {midr >> 4 & 0xfff:#05x}\nCPU revision\t: {midr & 15}\n")
            return "vendor_id\t: {}\ncpu family\t: {}\nmodel\t\t: {}\nstepping\t: 1\nflags\t\t: fpu\n".format(*self.x86)

        return "".join(f"processor\t: {cpu}\n{body(self.midr_of(cpu))}\n" for cpu in range(self.cpu_count))


Maker = Callable[[random.Random], Machine]


class Tally:
    """Gathers figures piece by piece while a machine's flows are laid out."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.parts: dict[str, list[float]] = defaultdict(lambda: [0.0 for _ in machine.sockets])
        self.wholes: dict[str, list[float]] = defaultdict(lambda: [0.0 for _ in machine.sockets])

    def add(self, name: str, socket: int, amount: float) -> None:
        self.parts[name][socket] += amount

    def mean(self, name: str, socket: int, value: float, weight: float) -> None:
        self.parts[name][socket] += value * weight
        self.wholes[name][socket] += weight

    def expect(self, *defaults: str) -> None:
        """Records `defaults` as truth and the rest as extra, but for figures that nothing flowed into."""
        for name, parts in self.parts.items():
            if all(parts):
                self.machine.expect(name, parts, self.wholes.get(name), extra=name not in defaults)


class Traffic:
    """DRAM traffic in bytes/s from each socket to each socket's memory, drawn from a seed."""

    def __init__(self, rng: random.Random, sockets: range, busy: float) -> None:
        self.sockets = sockets
        self.matrix = {(op, source, home): busy * share * rng.uniform(0.3, 1) * (1 if source == home else 0.25)
                       for op, share in (("read", 0.55), ("write", 0.2)) for source in sockets for home in sockets}

    def local(self, op: str, socket: int) -> float:
        return self.matrix[op, socket, socket]

    def inbound(self, op: str, socket: int) -> float:
        return sum(self.matrix[op, other, socket] for other in self.sockets if other != socket)

    def remote(self, op: str, socket: int) -> float:
        return sum(self.matrix[op, socket, other] for other in self.sockets if other != socket)

    def dram(self, op: str, socket: int) -> float:
        return self.local(op, socket) + self.inbound(op, socket)

    def sent(self, socket: int) -> float:
        """What leaves over the links to the other sockets."""
        return self.inbound("read", socket) + self.remote("write", socket)

    def received(self, socket: int) -> float:
        return self.remote("read", socket) + self.inbound("write", socket)

    def total(self, socket: int) -> float:
        return self.dram("read", socket) + self.dram("write", socket)

    def expect(self, machine: Machine, *kinds: str) -> None:
        for kind in kinds:
            for op in OPS:
                machine.expect(f"{kind}_{op}", [getattr(self, kind)(op, s) for s in self.sockets])
        if "local" in kinds and "remote" in kinds:
            remote = [self.remote("read", s) + self.remote("write", s) for s in self.sockets]
            local = [self.local("read", s) + self.local("write", s) for s in self.sockets]
            machine.expect("remote_ratio", remote, [far + near for far, near in zip(remote, local)])
        if "dram" in kinds:
            machine.expect("dram_total", [self.total(s) for s in self.sockets])


def summed(counts: Sequence[Counts]) -> Counts:
    return {config: sum(some.get(config, 0) for some in counts) for config in set[int]().union(*counts)}


def ratio(part: int, whole: int, factor: float = 1) -> Callable[[Counts], float]:
    return lambda counts: factor * counts[part] / counts[whole]


def bit_fields(reg: str, **bits: int | str) -> dict[str, str]:
    return {name: f"{reg}:{bit}" for name, bit in bits.items()}


def scaled(events: dict[str, str], scale: str, unit: str) -> dict[str, str]:
    """The aliases with their .scale and .unit files."""
    return events | {f"{name}.scale": scale for name in events} | {f"{name}.unit": unit for name in events}


def aliases(codes: dict[str, int], digits: int = 0) -> dict[str, str]:
    return {name: f"event=0x{code:0{digits}x}" for name, code in codes.items()}


def shares(rng: random.Random, count: int) -> list[float]:
    """Uneven parts of 1, so that reading one channel and multiplying gives a wrong answer."""
    weights = [rng.uniform(0.5, 1.5) for _ in range(count)]
    return [weight / sum(weights) for weight in weights]
