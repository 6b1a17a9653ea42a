"""The PMUs that machines of several vendors share: cores and Arm's CoreSight."""
from collections.abc import Callable
from random import Random

from model import (ALL, ALLOW_EXCLUDE, CHECK_GROUPS, PER_CPU, RAW_TYPE, Counts, Formulas, Machine, Pmu, Unit, aliases,
                   bit_fields, ratio, summed)

CYCLES = 1 << 32  # CoreSight's dedicated counter
CORE_RULES = PER_CPU | CHECK_GROUPS | ALLOW_EXCLUDE

ARM_EVENTS = dict(
    l1i_cache_refill=0x01, l1d_cache_refill=0x03, l1d_cache=0x04, inst_retired=0x08, br_mis_pred=0x10,
    cpu_cycles=0x11, br_pred=0x12, l1i_cache=0x14, l2d_cache=0x16, l2d_cache_refill=0x17, bus_access=0x19,
    inst_spec=0x1b, bus_cycles=0x1d)
ARM_L1: Formulas = dict(ipc=ratio(0x08, 0x11), l1d_miss_ratio=ratio(0x03, 0x04), l1d_mpki=ratio(0x03, 0x08, 1000))
ARM_L2: Formulas = dict(l2_miss_ratio=ratio(0x17, 0x16), l2_mpki=ratio(0x17, 0x08, 1000))


def core_flows(pmu: Pmu, cpus: range, draw: Callable[[], Counts], mask: int = ALL) -> Counts:
    """Gives each CPU counts of its own, and returns their sums."""
    drawn = [draw() for _ in cpus]
    for cpu, counts in zip(cpus, drawn):
        unit = pmu.unit(str(cpu))
        for config, rate in counts.items():
            unit.flow(config, rate, mask=mask)
    return summed(drawn)


def per_cycle(rng: Random, cycles: float, typical: Counts, spread: float) -> Counts:
    return {config: cycles * share * rng.uniform(1 - spread, 1 + spread) for config, share in typical.items()}


def arm_pmu(name: str, cpus: str, events: dict[str, int], counters: int = 6, slots: int = 0) -> Pmu:
    return Pmu(name, counters, {"event": "config:0-15", "long": "config1:0"}, aliases(events, 4), {"cpus": cpus},
               {"slots": f"0x{slots:08x}"}, CORE_RULES)


def arm_flows(pmu: Pmu, rng: Random, cpus: range, more: Counts | None = None) -> Counts:
    """The architectural events, and `more` as typical counts a cycle."""
    def draw() -> Counts:
        cycles = rng.uniform(1e9, 3e9)
        loads = cycles * rng.uniform(.3, .5)
        l2 = loads * rng.uniform(.02, .12)
        rates = {0x11: cycles, 0x08: cycles * rng.uniform(.6, 1.3), 0x04: loads, 0x03: l2 * .9, 0x16: l2,
                 0x17: l2 * rng.uniform(.1, .6), 0x14: cycles * .3, 0x01: cycles * .002, 0x10: cycles * .003,
                 0x12: cycles * .22, 0x19: l2 * .8, 0x1b: cycles * 1.45, 0x1d: cycles}
        return rates | {0x52: rates[0x17] * .7, 0x53: rates[0x17] * .3} | per_cycle(rng, cycles, more or {}, .05)

    return core_flows(pmu, cpus, draw, mask=0xffff)


def arm_cores(m: Machine, rng: Random, name: str = "armv8_pmuv3_0") -> None:
    pmu = m.add(arm_pmu(name, m.cpus(), ARM_EVENTS))
    m.expect_formulas([arm_flows(pmu, rng, m.cpu_range(s)) for s in m.sockets], ARM_L1 | ARM_L2)


def x86_pmu(event_bits: str, counters: int, events: dict[str, str]) -> Pmu:
    return Pmu("cpu", counters, bit_fields("config", event=event_bits, umask="8-15", edge=18, inv=23, cmask="24-31"),
               events | aliases({"instructions": 0xc0}), {}, rules=CORE_RULES | RAW_TYPE)


def x86_flows(pmu: Pmu, rng: Random, cpus: range, cycles_code: int, caches: Counts,
              pipeline: Counts | None = None) -> Counts:
    """Cycles, instructions and typical counts a cycle; those of the pipeline vary little, since they must add up."""
    def draw() -> Counts:
        hz = rng.uniform(2e9, 3.5e9)
        return ({cycles_code: hz, 0xc0: hz * rng.uniform(.5, 2.5)} | per_cycle(rng, hz, caches, .3) |
                per_cycle(rng, hz, pipeline or {}, .05))

    return core_flows(pmu, cpus, draw)


def socket_files(m: Machine, socket: int, identifier: str) -> dict[str, str]:
    return {"cpumask": "@readers", "associated_cpus": m.cpus(socket), "identifier": identifier}


def coresight(m: Machine, name: str, identifier: str, socket: int, hz: float, events: dict[str, int],
              formats: dict[str, str] | None = None, counters: int = 6, cycles: int = CYCLES) -> Unit:
    pmu = m.add(Pmu(name, counters, {"event": "config:0-32"} | (formats or {}), aliases(events | {"cycles": cycles}),
                    socket_files(m, socket, identifier), fixed=cycles))
    unit = pmu.unit(m.cpus(socket))
    unit.flow(cycles, hz, clock=True)
    return unit
