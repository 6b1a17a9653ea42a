"""Arm machines of Ampere, NXP, Alibaba and Rockchip."""
from random import Random

from model import (ALL, NO_GROUPS, OPS, Counts, Formulas, Machine, Maker, Pmu, Traffic, Unit, aliases, bit_fields,
                   ratio, scaled, shares, summed)
from parts import ARM_EVENTS, ARM_L1, ARM_L2, arm_cores, arm_flows, arm_pmu, coresight

CORTEX_A53, CORTEX_A55, CORTEX_A76 = 0x410fd034, 0x412fd050, 0x414fd0b0
AMPERE_EVENTS = dict(
    br_retired=0x21, br_mis_pred_retired=0x22, stall_frontend=0x23, l1d_tlb=0x25, l1i_tlb=0x26, dtlb_walk=0x34,
    itlb_walk=0x35, l1d_cache_lmiss_rd=0x39, op_retired=0x3a, op_spec=0x3b, stall_slot_backend=0x3d,
    stall_slot_frontend=0x3e, stall_backend_mem=0x4005, l1i_cache_lmiss=0x4006, l2d_cache_lmiss_rd=0x4009)
AMPERE_PER_CYCLE = {
    0x21: .2, 0x22: .0015, 0x23: .15, 0x25: .45, 0x26: .3, 0x34: .001, 0x35: .0001, 0x39: .01, 0x3a: 1.3, 0x3b: 1.8,
    0x3d: 1.45, 0x3e: .95, 0x4005: .12, 0x4006: .001, 0x4009: .003, 0x40: .3, 0x50: .02, 0x70: .3, 0x71: .15,
    0x72: .45, 0x73: .5, 0x74: .1, 0x75: .05, 0x76: .2, 0x77: .01, 0x120: .004, 0xd201: .03, 0xd202: .02,
    0xd203: .04, 0xd204: .01, 0xd205: .08, 0xd206: .02, 0xd20b: .05, 0xd20d: .2, 0xd20f: .1, 0xd300: 1.1, 0xd400: .2}


def expect_dram_alone(m: Machine, t: Traffic) -> None:
    t.expect(m, "dram")
    m.expect_none("read_latency", "remote_read")


def ampere_formulas(frontend_tlb: int, backend_tlb: int) -> Formulas:
    """An erratum inflates both frontend stall events, so that share is what the other three leave."""
    retiring, backend = ratio(0x3a, 0x11, 1 / 4), ratio(0x3d, 0x11, 1 / 4)

    def lost(c: Counts) -> float:
        return (c[0x3b] - c[0x3a]) / (4 * c[0x11])

    def frontend(c: Counts) -> float:
        return 1 - retiring(c) - lost(c) - backend(c)

    def latency(c: Counts) -> float:
        excess_slots = c[0x3e] - frontend(c) * 4 * c[0x11]
        return (c[0x23] - excess_slots / 4) / c[0x11]

    def memory(c: Counts) -> float:
        return (c[backend_tlb] + c[0xd20d]) / c[0x11]

    return dict(
        topdown_retiring=retiring, topdown_bad_speculation=lost, topdown_backend=backend, topdown_frontend=frontend,
        topdown_backend_memory=memory, topdown_backend_core=lambda c: backend(c) - memory(c),
        topdown_frontend_latency=latency, topdown_frontend_bandwidth=lambda c: frontend(c) - latency(c),
        topdown_branch_mispredict=lambda c: lost(c) * c[0x22] / c[0x120],
        topdown_other_flush=lambda c: lost(c) * (1 - c[0x22] / c[0x120]),
        ixu_utilization=ratio(0xd300, 0x11, 1 / 4), fsu_utilization=ratio(0xd400, 0x11, 1 / 2),
        stall_backend_tlb=ratio(backend_tlb, 0x11), stall_frontend_tlb=ratio(frontend_tlb, 0x11),
        stall_rob=ratio(0xd205, 0x11), mix_load=ratio(0x70, 0x1b), mix_simd=ratio(0x74, 0x1b),
        branch_miss_ratio=ratio(0x10, 0x12), dtlb_walk_ratio=ratio(0x34, 0x25), l1i_miss_ratio=ratio(0x01, 0x14),
        l1d_read_miss_ratio=ratio(0x39, 0x40), gflops=lambda c: c[0x75] / 1e9)


def ampere(rng: Random, platform: str, midr: int, frontend_tlb: int, backend_tlb: int) -> Machine:
    m = Machine([36, 8442], midr=midr, platform=platform,
                quality=dict.fromkeys(("dram_read", "dram_write", "dram_total"), "estimated"))
    t = Traffic(rng, m.sockets, 330e9)
    places = [(s, share) for s in m.sockets for share in shares(rng, 8)]
    rng.shuffle(places)
    for number, (s, share) in enumerate(places):
        unit = coresight(m, f"ampere_mcu_pmu_{number}", "10000a16", s, 1.2e9, dict(
            cycle_count=0, rd_sent=3, rda_sent=4, wr_sent=5, wra_sent=6, rd_rda_sent=0xf, wr_wra_sent=0x10),
            bit_fields("config1", threshold="0-7", rank="8-23", bank="24-55"))
        read, write = (t.dram(op, s) * share / 64 for op in OPS)
        for code, rate in {0xf: read, 3: read * .6, 4: read * .4, 0x10: write, 5: write * .6, 6: write * .4}.items():
            unit.flow(code, rate)
        unit.flow(0, 1.2e9, clock=True)
    expect_dram_alone(m, t)
    pmu = m.add(arm_pmu("armv8_pmuv3_0", m.cpus(), ARM_EVENTS | AMPERE_EVENTS, counters=10, slots=4))
    counts = [arm_flows(pmu, rng, m.cpu_range(s), AMPERE_PER_CYCLE | {frontend_tlb: .01, backend_tlb: .03})
              for s in m.sockets]
    m.expect_formulas(counts, ARM_L1 | ARM_L2)
    m.expect_formulas(counts, ampere_formulas(frontend_tlb, backend_tlb), extra=True)
    return m


def ampereone(rng: Random) -> Machine:
    """AmpereOne, two sockets: memory controllers numbered in probe order, and every core event of its metrics."""
    return ampere(rng, "ampere-one", 0xc00fac30, 0xd20c, 0xd20e)


def ampereonex(rng: Random) -> Machine:
    """AmpereOneX, two sockets: its two TLB stall events have other codes."""
    return ampere(rng, "ampere-one-x", 0xc00fac40, 0x815c, 0x8167)


def altra(rng: Random) -> Machine:
    """Ampere Altra, two sockets: only a controller's name tells its socket, and groups are refused."""
    m = Machine([60, 5270], midr=0x413fd0c1, platform="ampere-altra")
    t = Traffic(rng, m.sockets, 170e9)
    formats = {"mask": "config:0-44", "match": "config1:0-44"} | bit_fields(
        "config2", invert=0, incr="1-2", event="3-8", clkdiv2=9)
    events = {name: f"event={code:#x},clkdiv2={int(name.startswith('clkdiv2')):#x}" for name, code in dict(
        clkdiv2_cycle_count=0, clkdiv2_allocate=1, clkdiv2_rdwr=0x12, clk_cycle_count=0).items()}
    for s in m.sockets:
        for channel, share in enumerate(shares(rng, 8)):
            name = f"arm_dmc620_{s << 34 | 0x10008c000 + 0x400 * channel:x}"
            unit = m.add(Pmu(name, 8, formats, events, rules=NO_GROUPS)).unit(m.cpus())
            for match, op in enumerate(OPS):
                unit.flow(1, t.dram(op, s) * share / 64, config1=(ALL, match), config2=(ALL, 0x290))
            unit.flow(0, t.total(s) * share / 64, config2=(ALL, 0x290))
            unit.flow(0, 1.6e9, clock=True, config2=(ALL, 0))
            unit.flow(0, .8e9, clock=True, config2=(ALL, 0x200))
    expect_dram_alone(m, t)
    arm_cores(m, rng)
    return m


def imx8(rng: Random, platform: str, identifier: str, beat: int, counts_bytes: bool = False) -> Machine:
    """Three counters and a cycle counter. The AXI events count bursts, or with `counts_bytes` bytes."""
    m = Machine([0], midr=CORTEX_A53, platform=platform)
    t = Traffic(rng, m.sockets, 450e6 * beat)
    unit = m.add(Pmu(
        "imx8_ddr0", 3, {"event": "config:0-7", "axi_id": "config1:0-15", "axi_mask": "config1:16-31",
                         "axi_port": "config2:0-2", "axi_channel": "config2:3-3"},
        aliases({"cycles": 0, "selfresh": 1, "read-accesses": 4, "write-accesses": 5, "read-cycles": 0x2a,
                 "write-cycles": 0x2b, "precharge": 0x31, "activate": 0x32, "read": 0x35, "write": 0x38,
                 "axid-read": 0x41, "axid-write": 0x42}, 2),
        {"cpumask": "@readers"} | ({"identifier": identifier} if identifier else {}),
        {"filter": "1", "enhanced_filter": f"{counts_bytes:d}", "super_filter": "0"}, rules=0, fixed=0)).unit(m.cpus())
    unit.flow(0, 750e6, clock=True)
    masters = dict(a53=0x00, gpu3d=0x70, npu=0x73, lcdif1=0x68)
    for write, op in enumerate(OPS):
        rate = t.dram(op, 0)
        beats = rate / beat * (1.1 if counts_bytes else 1)  # not every beat is full
        for code, count in {0x2a + write: beats, (0x35, 0x38)[write]: beats / 4, 4 + write: beats / 3}.items():
            unit.flow(code, count)
        axi = rate if counts_bytes else rate / 48
        unit.flow(0x41 + write, axi, config1=(0xffff0000, 0xffff0000))  # a set mask bit ignores that bit of the id
        for (master, axi_id), share in zip(masters.items(), shares(rng, len(masters))):
            unit.flow(0x41 + write, axi * share, config1=(ALL, axi_id))
            if counts_bytes and master != "lcdif1":
                m.expect(f"{master}_{op}", [axi * share], extra=True)
    expect_dram_alone(m, t)
    arm_cores(m, rng, "armv8_cortex_a53")
    return m


def imx8mm(rng: Random) -> Machine:
    """NXP i.MX8M Mini: three counters and a cycle counter; an oversized group opens and never runs."""
    return imx8(rng, "nxp-imx8mm", "i.MX8MM", 16)


def imx8mn(rng: Random) -> Machine:
    """NXP i.MX8M Nano, whose bus is half as wide as the Mini's."""
    return imx8(rng, "nxp-imx8mn", "i.MX8MN", 8)


def imx8mq(rng: Random) -> Machine:
    """NXP i.MX8M Quad."""
    return imx8(rng, "nxp-imx8mq", "i.MX8MQ", 16)


def imx8mp(rng: Random) -> Machine:
    """NXP i.MX8M Plus, which counts bytes by bus master; without a mask, those of the CPUs alone."""
    return imx8(rng, "nxp-imx8mp", "i.MX8MP", 16, counts_bytes=True)


def imx8mm_without_identifier(rng: Random) -> Machine:
    """NXP i.MX8M Mini with an old device tree, so that only the SoC's own id names it."""
    m = imx8(rng, "nxp-imx8mm", "", 16)
    m.files, m.needs_tree = {"devices/soc0/soc_id": "i.MX8MM"}, True
    return m


def imx8_unknown(rng: Random) -> Machine:
    """An NXP i.MX8 that nothing names, so that the bytes per count are unknown."""
    m = imx8(rng, "armv8", "", 8)
    m.expect_none("dram_read", "dram_write", "dram_total")
    return m


def imx9(rng: Random, identifier: str, more: dict[str, int]) -> tuple[Machine, Traffic, Unit]:
    m = Machine([0], midr=CORTEX_A55, platform=f"nxp-{identifier}")
    t = Traffic(rng, m.sockets, 7e9)
    codes = {0: 0x0f, 2: 0x11, 3: 0x12, 4: 0x13, 5: 0x16, 6: 0x17, 7: 0x18, 8: 0x19, 9: 0x1a}
    unit = m.add(Pmu(
        "imx9_ddr0", 10,
        {"event": "config:0-7,16-23", "counter": "config:8-15", "axi_id": "config1:0-17", "axi_mask": "config2:0-17"},
        aliases({"cycles": 0} | {f"ddrc_pm_{n}": code for n, code in codes.items()} | more, 2),
        {"cpumask": "@readers", "identifier": identifier}, rules=0, fixed=0)).unit(m.cpus())
    unit.flow(0, 930e6, clock=True)
    # Both chips have these events, but the factors are those of the i.MX93.
    size = 1 if identifier == "imx93" else 2
    unit.flow(codes[0], t.dram("read", 0) / 16 / size)
    for n, share in zip((2, 4, 6, 8), shares(rng, 4)):
        common = rng.uniform(2e6, 5e6)
        unit.flow(codes[n], common)
        unit.flow(codes[n + 1], common + t.dram("write", 0) * share / 32 / size)
    expect_dram_alone(m, t)
    arm_cores(m, rng, "armv8_cortex_a55")
    return m, t, unit


def imx93(rng: Random) -> Machine:
    """NXP i.MX93, whose writes are a difference of eight events."""
    return imx9(rng, "imx93", dict(eddrtq_pm_rd_beat_filt=0x449))[0]


def imx95(rng: Random) -> Machine:
    """NXP i.MX95: the event field is split in two, and an empty mask selects every bus master."""
    m, t, unit = imx9(rng, "imx95", dict(eddrtq_pm_wr_beat_filt=0x249, eddrtq_pm_rd_beat_filt2=0x349,
                                         eddrtq_pm_rd_beat_filt1=0x449, eddrtq_pm_rd_beat_filt0=0x549))
    for counter, op in ((2, "write"), (3, "read"), (4, "read"), (5, "read")):
        unit.flow(counter << 16 | 0x49, t.dram(op, 0) / 32, config2=(ALL, 0))
    return m


def yitian710(rng: Random) -> Machine:
    """Alibaba Yitian 710: two dies in one package, aliases that set config whole, and groups refused."""
    m = Machine([36], midr=0x410fd490, platform="alibaba-yitian710")
    t = Traffic(rng, m.sockets, 250e9)
    events = {name: f"config={code:#x}" for name, code in dict(
        hif_rd_or_wr=0, hif_wr=1, hif_rd=2, hif_rmw=3, cycle=0x80).items()}
    addresses = [die + 0x21000 + 0x2000 * channel + half
                 for die in (0, 0x40000000) for channel in range(4) for half in (0, 0x80)]
    for address, share in zip(addresses, shares(rng, len(addresses))):
        unit = m.add(Pmu(f"ali_drw_{address:x}", 16, {"event": "config:0-7"}, events,
                         {"cpumask": "@readers", "identifier": "ali_drw_pmu"}, rules=NO_GROUPS)).unit(m.cpus())
        read, write = (t.dram(op, 0) * share / 64 for op in OPS)
        for code, rate in enumerate((read + write, write * .85, read, write * .15)):
            unit.flow(code, rate)
        unit.flow(0x80, 1.2e9, clock=True)
    expect_dram_alone(m, t)
    arm_cores(m, rng)
    return m


def rk3588(rng: Random) -> Machine:
    """Rockchip RK3588: counts in bytes beside a misleading scale, and little cores with no L2 events."""
    m = Machine([0], midr=CORTEX_A55, cpus_per_socket=8, cpu_midrs=dict.fromkeys(range(4, 8), CORTEX_A76),
                platform="rockchip", quality=dict.fromkeys(ARM_L2, "partial"), needs_tree=True)
    t = Traffic(rng, m.sockets, 25e9)
    counts = {"bytes": (0xb, t.total(0))}
    for first, op in enumerate(OPS, 1):
        counts[f"{op}-bytes"] = first, t.dram(op, 0)
        for channel, share in enumerate(shares(rng, 4)):
            counts[f"{op}-bytes{channel}"] = first + 2 + 2 * channel, t.dram(op, 0) * share
    events = scaled(aliases({name: code for name, (code, _) in counts.items()}), "9.536743164e-07", "MB")
    unit = m.add(Pmu("rockchip_ddr", 64, {"event": "config:0-7"}, events | aliases({"cycles": 0}))).unit(m.cpus())
    unit.flow(0, 528e6, clock=True)
    for code, rate in counts.values():
        unit.flow(code, rate)
    expect_dram_alone(m, t)
    without_l2 = {name: code for name, code in ARM_EVENTS.items() if not name.startswith("l2d")}
    # The little cores' raw L2 codes still count something, which is of no use.
    little = arm_flows(m.add(arm_pmu("armv8_cortex_a55", "0-3", without_l2)), rng, range(4), {0x16: .2, 0x17: .001})
    big = arm_flows(m.add(arm_pmu("armv8_cortex_a76", "4-7", ARM_EVENTS)), rng, range(4, 8))
    m.expect_formulas([summed([little, big])], ARM_L1)
    m.expect_formulas([big], ARM_L2)
    return m


MAKERS: list[Maker] = [
    ampereone, ampereonex, altra, imx8mm, imx8mn, imx8mq, imx8mp, imx8mm_without_identifier, imx8_unknown, imx93, imx95,
    yitian710, rk3588]
