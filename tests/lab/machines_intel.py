"""Intel's Xeons and client parts. One uncore PMU serves every socket, and bandwidth aliases carry a scale."""
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from random import Random

from model import (ALL, OPS, RAW_TYPE, Counts, Filter, Formulas, Machine, Maker, Pmu, Tally, Traffic, Unit, aliases,
                   bit_fields, ratio, scaled, shares, summed)
from parts import x86_flows, x86_pmu

CYCLES = 0x3c
LLC = {0x4f2e: .02, 0x412e: .008}
BIG_CORE = LLC | {0x81d0: .4, 0x08d1: .02, 0x10d1: .008, 0x40d1: .05, 0x0151: .03, 0xff24: .05, 0x3f24: .02}
# On small cores the masks of 0xd1 mean other things.
SMALL_CORE = LLC | {0x81d0: .4, 0x40d1: .02, 0x80d1: .008, 0x08d1: .001, 0x10d1: .002}
EVERY_CORE: Formulas = dict(ipc=ratio(0xc0, CYCLES), llc_miss_ratio=ratio(0x412e, 0x4f2e))
FREE_RUNNING = bit_fields("config", event="0-7", umask="8-15")


@dataclass
class Xeon:
    """What differs between generations; the defaults are those of Sapphire Rapids."""
    platform: str
    model: int
    cas: tuple[tuple[int, int], ...] = ((0xcf05, 0xf005),)  # read and write, for each sub-channel
    cas_suffixes: tuple[str, ...] = ("",)  # of the aliases, for the sub-channels that have them
    channels: tuple[int, ...] = tuple(range(8))
    idle_boxes: tuple[int, ...] = ()
    absent_boxes: tuple[str, ...] = ()  # on the last socket
    clock: int = 1
    umasks: dict[str, str] = field(
        default_factory=lambda: dict(imc="8-15,32-55", cha="8-15,32-63", upi="8-15,32-55"))
    cha_formats: dict[str, str] = field(default_factory=lambda: {"tid_en": "config:16", "filter_tid": "config1:0-9"})
    # The upper halves of the masks that select a demand read's miss to local and to remote memory.
    misses: tuple[tuple[int, ...], ...] = (
        (0xc817fe, 0xc816fe, 0xc81786, 0xc81686), (0xc817fe, 0xc8177e, 0xc81786, 0xc81706))
    small_cores: bool = False


def terms(config: int) -> str:
    return f"event={config & 0xff:#04x},umask={config >> 8:#04x}"


def in_mebibytes(events: dict[str, str]) -> dict[str, str]:
    return scaled(events, "6.103515625e-5", "MiB")


def core_pmu(counters: int = 8) -> Pmu:
    return x86_pmu("0-7", counters, {"cpu-cycles": "event=0x3c", "cache-references": terms(0x4f2e),
                                     "cache-misses": terms(0x412e)})


def cores(m: Machine, rng: Random, small: bool = False) -> None:
    pmu = m.add(core_pmu())
    caches, l1_miss, l2_miss = (SMALL_CORE, 0x40d1, 0x80d1) if small else (BIG_CORE, 0x08d1, 0x10d1)
    m.expect_formulas([x86_flows(pmu, rng, m.cpu_range(s), CYCLES, caches) for s in m.sockets],
                      EVERY_CORE | dict(l1d_miss_ratio=ratio(l1_miss, 0x81d0), l2_miss_ratio=ratio(l2_miss, l1_miss)))


def boxes(m: Machine, chip: Xeon, kind: str, numbers: Iterable[int],
          events: dict[str, str] | None = None) -> list[list[Unit]]:
    """Adds PMUs of one kind, and returns the boxes of each socket."""
    formats = bit_fields("config", event="0-7", umask=chip.umasks[kind], edge=18, inv=23, thresh="24-31")
    units: list[list[Unit]] = [[] for _ in m.sockets]
    for number in numbers:
        pmu = m.add(Pmu(f"uncore_{kind}_{number}", 4, formats, events or {}))
        if kind == "cha":
            pmu.formats, pmu.solo = formats | chip.cha_formats, 0x36
        absent = f"{kind}_{number}" in chip.absent_boxes
        if absent:  # cpumask still names every socket
            pmu.files = {"cpumask": ",".join(str(m.cpu_range(s)[0]) for s in m.sockets)}
        for s in m.sockets[:-1] if absent else m.sockets:
            units[s].append(pmu.unit(m.cpus(s)))
    return units


def controllers(m: Machine, rng: Random, t: Traffic, chip: Xeon) -> None:
    events = {"clockticks": terms(chip.clock)} | in_mebibytes({
        f"cas_count_{op}{suffix}": terms(config)
        for suffix, configs in zip(chip.cas_suffixes, chip.cas) for op, config in zip(OPS, configs)})
    boxes(m, chip, "imc", chip.idle_boxes, events)
    for s, units in enumerate(boxes(m, chip, "imc", chip.channels, events)):
        for unit, share in zip(units, shares(rng, len(units))):
            unit.flow(chip.clock, 1.2e9, clock=True)
            unit.flow(0x101, 2.4e9, clock=True)
            for configs, part in zip(chip.cas, shares(rng, len(chip.cas))):
                for op, config in zip(OPS, configs):
                    unit.flow(config, t.dram(op, s) * share * part / 64)


def miss_flows(unit: Unit, chip: Xeon, remote: bool, inserts: float, occupancy: float) -> None:
    for event, rate in ((0x35, inserts), (0x36, occupancy)):
        if chip.misses:
            # Small cores have a split of the inserts only.
            for mask in chip.misses[remote][:1 if chip.small_cores and event == 0x36 else None]:
                unit.flow(mask << 32 | 0x100 | event, rate)
        else:  # Skylake selects in config1, where bit 32 admits remote memory and bit 33 local
            own, other = (1, 2) if remote else (2, 1)
            unit.flow(0x2100 | event, rate, config1=(ALL ^ other << 32, (0x40430 | own) << 32))


def home_agents(m: Machine, rng: Random, t: Traffic, chip: Xeon) -> None:
    tally, ghz = Tally(m), 2.4
    for s, units in enumerate(boxes(m, chip, "cha", range(6))):
        latencies = rng.uniform(90, 130), rng.uniform(180, 220)
        for unit, share in zip(units, shares(rng, len(units))):
            unit.flow(chip.clock, ghz * 1e9, clock=True)
            for bit, rate in ((1, t.local("read", s)), (2, t.inbound("read", s)),
                              (4, t.local("write", s)), (8, t.inbound("write", s))):
                unit.flow(0x50, rate * share / 64, Filter(0, 0xff00, bit << 8, False), mask=0xff)
            for place, rate, ns in zip(("local", "remote"), (t.local("read", s), t.remote("read", s)), latencies):
                demands = rate * share / 64 * .3
                miss_flows(unit, chip, place == "remote", demands, demands * ns * ghz)
                tally.mean("read_latency", s, ns, demands)
                tally.mean(f"{place}_read_latency", s, ns, demands)
    tally.expect("read_latency")
    if chip.small_cores:
        m.expect_none("local_read_latency", "remote_read_latency", extra=True)


def socket_links(m: Machine, rng: Random, t: Traffic, chip: Xeon) -> None:
    links = boxes(m, chip, "upi", range(3))
    for name, config, dram in (("upi_sent", 0x0f02, t.sent), ("upi_received", 0x0f03, t.received)):
        rates = [dram(s) * 1.1 for s in m.sockets]  # the links carry more than DRAM traffic
        for units, rate in zip(links, rates):
            for unit, share in zip(units, shares(rng, len(units))):
                unit.flow(config, rate * share * 9 / 64)
        m.expect(name, rates, extra=True)
    for units in links:
        for unit in units:
            unit.flow(0x01, 2e9, clock=True)


def xeon(rng: Random, chip: Xeon, sockets: int = 2) -> tuple[Machine, Traffic]:
    m = Machine(list(range(sockets)), x86=("GenuineIntel", 6, chip.model), platform=chip.platform)
    t = Traffic(rng, m.sockets, 290e9)
    for add in (controllers, home_agents, socket_links):
        add(m, rng, t, chip)
    cores(m, rng, chip.small_cores)
    t.expect(m, "dram", "local", "inbound", *(["remote"] if sockets == 2 else []))
    if sockets > 2:
        m.expect_none("remote_read", "remote_write", "remote_ratio")
    return m, t


def free_running(m: Machine, rng: Random, count: int, events: dict[str, str], rates: list[Counts]) -> None:
    """Spreads each socket's `rates`, by umask, over `count` PMUs."""
    for number, share in enumerate(shares(rng, count)):
        pmu = m.add(Pmu(f"uncore_imc_free_running_{number}", 5, FREE_RUNNING, events))
        for s in m.sockets:
            unit = pmu.unit(m.cpus(s))
            for umask, rate in rates[s].items():
                unit.flow(umask << 8 | 0xff, rate * share)


def free_aliases(**umasks: int) -> dict[str, str]:
    return {name: terms(umask << 8 | 0xff) for name, umask in umasks.items()}


def skylake_x(rng: Random) -> Machine:
    """Intel Xeon Skylake, two sockets: its latency events need a filter in the upper half of config1."""
    formats = {"tid_en": "config:19"} | bit_fields(
        "config1", filter_tid="0-8", filter_state="17-26", filter_rem=32, filter_loc=33, filter_all_op=35, filter_nm=36,
        filter_not_nm=37, filter_opc0="41-50", filter_opc1="51-60", filter_nc=62, filter_isoc=63)
    return xeon(rng, Xeon("intel-skylake-x", 0x55, ((0x0304, 0x0c04),), channels=tuple(range(6)), clock=0, misses=(),
                          umasks=dict(imc="8-15", cha="8-15", upi="8-15,32-43,45-55"), cha_formats=formats))[0]


def icelake_x(rng: Random) -> Machine:
    """Intel Xeon Ice Lake, two sockets: free-running duplicates, idle boxes, and boxes that one socket lacks."""
    m, t = xeon(rng, Xeon(
        "intel-icelake-x", 0x6a, ((0x0f04, 0x3004),), channels=(0, 1, 3, 4, 6, 7, 9, 10), idle_boxes=(2, 5, 8, 11),
        absent_boxes=("imc_9", "imc_10", "imc_11", "cha_5", "upi_2"), clock=0,
        umasks=dict(imc="8-15", cha="8-15,32-57", upi="8-15,32-55"),
        cha_formats={"tid_en": "config:19", "filter_tid": "config1:0-9"}))
    events = in_mebibytes(free_aliases(read=0x20, write=0x21, ddrt_read=0x30, ddrt_write=0x31))
    free_running(m, rng, 4, events | free_aliases(dclk=0x10),
                 [{0x10: 6e9, 0x20: t.dram("read", s) / 64, 0x21: t.dram("write", s) / 64} for s in m.sockets])
    return m


def sapphire_rapids(rng: Random, sockets: int = 2) -> Machine:
    """Intel Xeon Sapphire Rapids, two sockets: its free-running PMUs have Ice Lake's codes but count no bytes."""
    m, _ = xeon(rng, Xeon("intel-sapphire-rapids", 0x8f), sockets)
    free_running(m, rng, 2, free_aliases(dclk=0x10, rpq_cycles=0x20, wpq_cycles=0x21),
                 [{0x10: 4e9, 0x20: 2e9, 0x21: 1e9} for _ in m.sockets])
    return m


def sapphire_rapids_four_sockets(rng: Random) -> Machine:
    """Intel Xeon Sapphire Rapids with four sockets, where inbound traffic does not say who sent it."""
    return sapphire_rapids(rng, 4)


GRANITE_RAPIDS = Xeon("intel-granite-rapids", 0xad, ((0xcf05, 0xf005), (0xcf06, 0xf006)), ("_sch0", "_sch1"),
                      channels=(0, 1, 2, 3, 6, 7, 10, 11))


def granite_rapids(rng: Random) -> Machine:
    """Intel Xeon Granite Rapids, two sockets: two sub-channels a box, and gaps in the box numbers."""
    return xeon(rng, GRANITE_RAPIDS)[0]


def granite_rapids_old_aliases(rng: Random) -> Machine:
    """Intel Xeon Granite Rapids with the aliases of Sapphire Rapids, which count one sub-channel of two."""
    return xeon(rng, replace(GRANITE_RAPIDS, cas_suffixes=("",)))[0]


def sierra_forest(rng: Random) -> Machine:
    """Intel Xeon Sierra Forest, two sockets: small cores, with other masks for their loads and misses."""
    return xeon(rng, replace(GRANITE_RAPIDS, platform="intel-sierra-forest", model=0xaf, small_cores=True,
                             misses=((0xc827fe, 0xc826fe), (0xc827fe, 0xc8277e))))[0]


def client(rng: Random, model: int, cpus: int) -> tuple[Machine, float, float]:
    """Returns the machine, and the lines that it reads and writes a second."""
    m = Machine([0], x86=("GenuineIntel", 6, model), cpus_per_socket=cpus, platform="intel-client")
    t = Traffic(rng, m.sockets, 50e9)
    t.expect(m, "dram")
    m.expect_none("read_latency", "remote_read")
    return m, t.dram("read", 0) / 64, t.dram("write", 0) / 64


def skylake_client(rng: Random) -> Machine:
    """Intel Core Skylake: one uncore_imc, which counts the same lines again by requester."""
    m, read, write = client(rng, 0x5e, 2)
    events = aliases(dict(data_reads=1, data_writes=2, gt_requests=3, ia_requests=4, io_requests=5), 2)
    unit = m.add(Pmu("uncore_imc", 5, {"event": "config:0-7"}, in_mebibytes(events))).unit(m.cpus())
    for code, rate in enumerate((read, write, *((read + write) * share for share in shares(rng, 3))), 1):
        unit.flow(code, rate)
    cores(m, rng)
    return m


def alder_lake(rng: Random) -> Machine:
    """Intel Core Alder Lake: two kinds of core, free-running counters, and an uncore_imc_0 that is no Xeon's."""
    m, read, write = client(rng, 0x97, 4)
    free_running(m, rng, 2, in_mebibytes(free_aliases(data_total=0x10, data_read=0x20, data_write=0x30)),
                 [{0x10: read + write, 0x20: read, 0x30: write}])
    for number in range(2):
        pmu = m.add(Pmu(f"uncore_imc_{number}", 5, bit_fields("config", event="0-7", chmask="8-11", edge=18)))
        unit = pmu.unit(m.cpus())
        unit.flow(0x22, read * .7, mask=0xff)
        unit.flow(0x23, write * .7, mask=0xff)
    big = m.add(replace(core_pmu(), name="cpu_core", files={"cpus": "0-1"}))
    small = m.add(replace(core_pmu(6), name="cpu_atom", files={"cpus": "2-3"}, rules=big.rules & ~RAW_TYPE))
    counts = [x86_flows(big, rng, range(2), CYCLES, BIG_CORE),
              x86_flows(small, rng, range(2, 4), CYCLES, {0x4f2e: .03, 0x412e: .004, 0x81d0: .3, 0x80d1: .002})]
    m.expect_formulas([summed(counts)], EVERY_CORE)
    return m


MAKERS: list[Maker] = [
    skylake_x, icelake_x, sapphire_rapids, sapphire_rapids_four_sockets, granite_rapids, granite_rapids_old_aliases,
    sierra_forest, skylake_client, alder_lake]
