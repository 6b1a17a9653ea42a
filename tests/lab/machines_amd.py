"""AMD's Zen 2 to Zen 5. Their uncore PMUs have no events/ folders, and accept groups that can never run."""
from random import Random

from model import OPS, Counts, Filter, Formulas, Machine, Maker, Pmu, Tally, Traffic, Unit, bit_fields, ratio, shares
from parts import x86_flows, x86_pmu

UMASK = 0xff00
LOCAL, REMOTE, EITHER = 0x7fe, 0xbfe, 0xffe  # fabric masks of reads from Zen 4 on; those of writes are one more
EVERY_CORE = 0x0300c00000000000  # both threads, all cores, all slices


def config(event: int, umask: int = 0) -> int:
    return event & 0xff | (umask & 0xff) << 8 | umask >> 8 << 24 | event >> 8 << 32


CYCLES, RETIRED, DISPATCHED, MICROCODE, MISPREDICTS, RESTARTS = 0x76, 0xc1, 0x07aa, config(0x1c2), 0xc3, 0x96
FRONTEND, BACKEND, SIBLING = (config(0x1a0, umask) for umask in (0x01, 0x1e, 0x60))
STARVED = FRONTEND | 6 << 24  # cycles in which all six slots are empty
WAITING, WAITING_FOR_LOAD = 0x02d6, 0xa2d6
PIPELINE = {RETIRED: 1.8, DISPATCHED: 2.4, FRONTEND: 1.2, BACKEND: 1.9, SIBLING: .5, STARVED: .12, MICROCODE: .2,
            MISPREDICTS: .004, RESTARTS: .0015, WAITING: .4, WAITING_FOR_LOAD: .26}


def slots(c: Counts, count: float) -> float:
    return count / (6 * c[CYCLES])


def wasted(c: Counts, cause: int) -> float:
    return slots(c, c[DISPATCHED] - c[RETIRED]) * c[cause] / (c[MISPREDICTS] + c[RESTARTS])


TOPDOWN: Formulas = dict(
    topdown_frontend=lambda c: slots(c, c[FRONTEND]),
    topdown_bad_speculation=lambda c: slots(c, c[DISPATCHED] - c[RETIRED]),
    topdown_backend=lambda c: slots(c, c[BACKEND]),
    topdown_smt_contention=lambda c: slots(c, c[SIBLING]),
    topdown_retiring=lambda c: slots(c, c[RETIRED]),
    topdown_frontend_latency=lambda c: slots(c, 6 * c[STARVED]),
    topdown_frontend_bandwidth=lambda c: slots(c, c[FRONTEND] - 6 * c[STARVED]),
    topdown_branch_mispredict=lambda c: wasted(c, MISPREDICTS),
    topdown_other_flush=lambda c: wasted(c, RESTARTS),
    topdown_backend_memory=lambda c: slots(c, c[BACKEND]) * c[WAITING_FOR_LOAD] / c[WAITING],
    topdown_backend_core=lambda c: slots(c, c[BACKEND]) * (1 - c[WAITING_FOR_LOAD] / c[WAITING]),
    topdown_retiring_fastpath=lambda c: slots(c, c[RETIRED] - c[MICROCODE]),
    topdown_retiring_microcode=lambda c: slots(c, c[MICROCODE]))


def cores(m: Machine, rng: Random, zen: int) -> None:
    """The generic cache aliases are L2 events here, so they are no source for the last level."""
    pmu = m.add(x86_pmu("0-7,32-35", 6, {"cpu-cycles": "event=0x76", "cache-references": "event=0x60,umask=0xff",
                                         "cache-misses": "event=0x64,umask=0x09"}))
    requests, prefetches = (0xf160, 0x1f00) if zen >= 5 else (0xf960, 0xff00)
    caches = {0x0729: .5, requests: .035, 0xff60: .045, 0x0964: .01, 0xf664: .025, prefetches | 0x70: .004,
              prefetches | 0x71: .003, prefetches | 0x72: .005} | ({0xff44: .03, 0x4844: .004} if zen >= 3 else {})
    counts = [x86_flows(pmu, rng, m.cpu_range(s), CYCLES, caches, PIPELINE if zen == 4 else {}) for s in m.sockets]
    m.expect_formulas(counts, dict(ipc=ratio(0xc0, CYCLES),
                                   l2_miss_ratio=lambda c: c[0x0964] / (c[0x0964] + c[0xf664])))
    if zen >= 3:
        m.expect_formulas(counts, dict(l1d_miss_ratio=ratio(0xff44, 0x0729)))
    if zen == 4:
        m.expect_formulas(counts, TOPDOWN, extra=True)


def sampled_latencies(ccx: Unit, rng: Random, s: int, tally: Tally) -> None:
    """Near and far DRAM, and a neighbouring cache, whose quick answers are no part of DRAM latency."""
    far = len(tally.machine.sockets) > 1
    for source, name, low, most in ((1, "near", 100, 4e6), (2, "far", 200, 1e6 * far), (4, "", 40, 2e6)):
        ns, requests = rng.uniform(low, low * 1.4), most * rng.uniform(.5, 1)
        for code, rate in ((0xac, requests * ns / 10), (0xad, requests)):
            ccx.flow(EVERY_CORE | 3 << 48 | code, rate, Filter(0, UMASK, source << 8, False),
                     mask=EVERY_CORE | 7 << 48 | 0xff)
        if name:
            tally.mean("read_latency", s, ns, requests)
            tally.mean(f"l3_{name}_latency", s, ns, requests)


def l3_caches(m: Machine, rng: Random, zen: int) -> None:
    """Every CPU is a core complex with an L3 of its own."""
    fields = bit_fields("config", slicemask="48-51", threadmask="56-63") if zen == 2 else bit_fields(
        "config", coreid="42-44", enallslices=46, enallcores=47, sliceid="48-50", threadmask="56-57")
    pmu = m.add(Pmu("amd_l3", 6, bit_fields("config", event="0-7", umask="8-15") | fields, rules=0))
    # From Zen 3 on, the driver selects every core only if no thread is named.
    selections = [(0, 0)] if zen == 2 else [(3 << 56, 0), (EVERY_CORE, EVERY_CORE)]
    tally = Tally(m)
    for cpu in range(m.cpu_count):
        s, ccx = cpu // m.cpus_per_socket, pmu.unit(str(cpu))
        misses, hits = rng.uniform(2e8, 9e8), rng.uniform(2e8, 9e8)
        tally.mean("llc_miss_ratio", s, misses / (misses + hits), misses + hits)
        flows = [(0x04, 0x01, misses), (0x04, 0x02, hits)]
        if zen >= 4:
            sampled_latencies(ccx, rng, s, tally)
        else:
            clocks = rng.uniform(300, 600)
            tally.mean("l3_miss_cycles", s, clocks, misses)
            flows += [(0x90, 0, misses * clocks / 16), (0x9a, 0x01, misses * .7),
                      (0x9a, 0x20 if zen == 2 else 0x80, misses * .3)]
        for event, bit, rate in flows:
            for mask, value in selections:
                ccx.flow(value | event, rate, Filter(0, UMASK, bit << 8, not bit), mask=mask | 0xff)
    tally.expect("llc_miss_ratio", "read_latency")


def zen_machine(rng: Random, zen: int, family: int, model: int, sockets: int = 2) -> Machine:
    m = Machine(list(range(sockets)), x86=("AuthenticAMD", family, model), platform=f"amd-zen{zen}")
    l3_caches(m, rng, zen)
    cores(m, rng, zen)
    return m


def spread(unit: Unit, rng: Random, events: list[int], umasks: list[int], beats: float) -> None:
    for event, share in zip(events, shares(rng, len(events))):
        for umask in umasks:
            unit.flow(config(event, umask), beats * share)


def instances(first: int, count: int) -> list[int]:
    return [first + 0x40 * n for n in range(count)]


def early_epyc(m: Machine, rng: Random) -> Machine:
    t = Traffic(rng, m.sockets, 180e9)
    df = m.add(Pmu("amd_df", 4, bit_fields("config", event="0-7,32-35,59-60", umask="8-15"), rules=0))
    for s in m.sockets:
        fabric = df.unit(m.cpus(s))
        spread(fabric, rng, instances(0x007, 8), [0x38], t.total(s) / 64)
        spread(fabric, rng, instances(0x7c7, 4), [0x02], t.sent(s) / 32)
    m.expect("dram_total", [t.total(s) for s in m.sockets])
    m.expect("fabric_link_out", [t.sent(s) for s in m.sockets], extra=True)
    m.expect_none("dram_read", "dram_write", "local_read", "remote_read", "read_latency")
    m.quality = {"dram_total": "estimated"}
    return m


def rome(rng: Random) -> Machine:
    """AMD EPYC Zen 2, two sockets: eight channels on four counters, reads and writes together."""
    return early_epyc(zen_machine(rng, 2, 0x17, 0x31), rng)


def milan(rng: Random) -> Machine:
    """AMD EPYC Zen 3, two sockets: Zen 4's family number with Zen 2's fabric."""
    return early_epyc(zen_machine(rng, 3, 0x19, 0x01), rng)


def fabric_pmu(counters: int) -> Pmu:
    return Pmu("amd_df", counters, bit_fields("config", event="0-7,32-37", umask="8-15,24-27"), rules=0)


def controllers(m: Machine, t: Traffic, s: int, cpus: str, split: list[float]) -> None:
    """One PMU for each filled channel, numbered through the whole machine."""
    for share in split:
        number = sum(pmu.name.startswith("amd_umc_") for pmu in m.pmus)
        unit = m.add(Pmu(f"amd_umc_{number}", 4, bit_fields("config", event="0-7", rdwrmask="8-9"), rules=0)).unit(cpus)
        unit.flow(0, 2.4e9, clock=True)
        for bit, op in ((0x100, "read"), (0x200, "write")):
            unit.flow(0x0a, t.dram(op, s) * share / 64, Filter(0, 0x300, bit), mask=0xff)
            unit.flow(0x14, t.dram(op, s) * share / 8, Filter(0, 0x300, bit), mask=0xff)


def zen4_fabric(fabric: Unit, rng: Random, t: Traffic, s: int, stations: list[int], tally: Tally) -> None:
    def block(metric: str, events: list[int], umask: int, rate: float, beat: int = 64) -> None:
        spread(fabric, rng, events, [umask], rate / beat)
        tally.add(f"fabric_{metric}", s, rate)

    ports = instances(0x41e, 8) + instances(0x41f, 8)
    for write, op in enumerate(OPS):
        block(f"dram_local_{op}", stations, LOCAL + write, t.local(op, s))
        block(f"dram_inbound_{op}", stations, REMOTE + write, t.inbound(op, s))
        for place, umask, rate in (("local", LOCAL, t.local(op, s)), ("remote", REMOTE, t.remote(op, s))):
            block(f"cpu_{place}_{'out' if write else 'in'}", ports, umask + write, rate * .9, 64 if write else 32)
            block(f"dma_{place}_{op}", instances(0x81f, 4), umask + write, rate * .1)
    block("link_out", instances(0xb5f, 8), 0xf3e, t.sent(s))
    spread(fabric, rng, instances(0x007, 8), [0x38], 1e8)  # the codes of Zen 3 give noise


def zen5_fabric(fabric: Unit, rng: Random, t: Traffic, s: int, stations: list[int], tally: Tally) -> None:
    spread(fabric, rng, stations, [EITHER], t.dram("read", s) / 64)
    spread(fabric, rng, stations, [LOCAL, REMOTE], 1e8)  # Zen 4's split of the reads gives noise
    spread(fabric, rng, stations, [LOCAL + 1, EITHER + 1], t.local("write", s) / 64)
    spread(fabric, rng, stations, [REMOTE + 1, EITHER + 1], t.inbound("write", s) / 64)
    ports = instances(0x41e, 8) + instances(0x41f, 8)
    for write, op in enumerate(OPS):
        for umask, rate in ((LOCAL, t.local(op, s)), (REMOTE, t.remote(op, s))):
            spread(fabric, rng, ports, [umask + write, EITHER + write], rate * .9 / (64 if write else 32))
            spread(fabric, rng, instances(0x81f, 8), [umask + write, EITHER + write], rate * .1 / 64)
    spread(fabric, rng, instances(0xd5f, 6), [0xf3e], t.sent(s) / 64)
    spread(fabric, rng, instances(0xd5f, 6), [0xf3f], t.received(s) / 64)


def epyc(rng: Random, zen: int, channels: tuple[int, ...] = (12, 12), umc: bool = True,
         duplicated: bool = False) -> Machine:
    family, model, lay_out = (0x19, 0x11, zen4_fabric) if zen == 4 else (0x1a, 0x02, zen5_fabric)
    m = zen_machine(rng, zen, family, model, len(channels))
    t, tally = Traffic(rng, m.sockets, 400e9 * min(channels) / 12), Tally(m)
    df = m.add(fabric_pmu(16))
    for s in m.sockets:
        fabric, split = Unit(m.cpus(s)), shares(rng, channels[s])
        lay_out(fabric, rng, t, s, rng.sample(instances(0x01f, 12), channels[s]), tally)
        for domain in map(str, m.cpu_range(s)) if duplicated else [m.cpus(s)]:
            df.unit(domain).flows = fabric.flows
            controllers(m, t, s, domain, split if umc else [])
    tally.expect()
    t.expect(m, "dram", "local", *(("remote", "inbound") if len(channels) > 1 else ()))
    if zen == 5 or len(channels) == 1:
        m.expect_none("inbound_read", "remote_read", "remote_ratio", *(["local_read"] if zen == 5 else []))
    return m


def genoa(rng: Random) -> Machine:
    """AMD EPYC Zen 4, two sockets: 136 fabric events on 16 counters, no events/ folders, groups unchecked."""
    return epyc(rng, 4)


def genoa_half_filled(rng: Random) -> Machine:
    """AMD EPYC Zen 4 with eight channels on one socket and four on the other, at any fabric stations."""
    return epyc(rng, 4, (8, 4))


def genoa_without_umc(rng: Random) -> Machine:
    """AMD EPYC Zen 4 before Linux 6.7, where only the fabric counts DRAM traffic."""
    return epyc(rng, 4, umc=False)


def genoa_one_socket(rng: Random) -> Machine:
    """AMD EPYC Zen 4 with one socket, where nothing is remote."""
    return epyc(rng, 4, (12,))


def genoa_duplicate_domains(rng: Random) -> Machine:
    """AMD EPYC Zen 4 under early Linux 6.10, which offers a socket's fabric and controllers once for each die."""
    m = epyc(rng, 4, duplicated=True)
    m.files = {f"devices/system/cpu/cpu{cpu}/topology/die_id": str(cpu) for cpu in range(m.cpu_count)}
    m.needs_tree = True
    return m


def ryzen_zen4(rng: Random) -> Machine:
    """AMD Ryzen Zen 4: two controllers, and a fabric of four counters on which the server events give noise."""
    m = zen_machine(rng, 4, 0x19, 0x61, sockets=1)
    t = Traffic(rng, m.sockets, 80e9)
    m.add(fabric_pmu(4)).unit(m.cpus()).flow(0, 3e7, mask=0)
    controllers(m, t, 0, m.cpus(), shares(rng, 2))
    t.expect(m, "dram")
    m.expect_none("local_read", "local_write", "inbound_read", "remote_read", "remote_ratio")
    m.expect_none("fabric_dram_local_read", "fabric_cpu_local_in", "fabric_dma_local_read", "fabric_link_out",
                  extra=True)
    return m


def turin(rng: Random) -> Machine:
    """AMD EPYC Zen 5, two sockets: the fabric tells local from remote for DRAM writes only."""
    return epyc(rng, 5)


def turin_without_umc(rng: Random) -> Machine:
    """AMD EPYC Zen 5 where only the fabric counts DRAM traffic."""
    return epyc(rng, 5, umc=False)


MAKERS: list[Maker] = [
    rome, milan, genoa, genoa_half_filled, genoa_without_umc, genoa_one_socket, genoa_duplicate_domains, ryzen_zen4,
    turin, turin_without_umc]
