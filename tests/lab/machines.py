"""Modelled machines. Names, codes and rules follow the Linux drivers; the traffic is invented."""
from random import Random

from model import (ALLOW_EXCLUDE, CHECK_GROUPS, PER_CPU, RAW_TYPE, Filter, Machine, Pmu, Traffic, Unit, aliases,
                   shares)

CYCLES = 1 << 32
OPS = ("read", "write")

ARM_EVENTS = dict(
    l1i_cache_refill=0x01, l1d_cache_refill=0x03, l1d_cache=0x04, inst_retired=0x08, br_mis_pred=0x10,
    cpu_cycles=0x11, br_pred=0x12, l1i_cache=0x14, l2d_cache=0x16, l2d_cache_refill=0x17, bus_access=0x19,
    inst_spec=0x1b, bus_cycles=0x1d)
AMPERE_EVENTS = dict(
    br_retired=0x21, br_mis_pred_retired=0x22, stall_frontend=0x23, l1d_tlb=0x25, l1i_tlb=0x26, dtlb_walk=0x34,
    itlb_walk=0x35, l1d_cache_lmiss_rd=0x39, op_retired=0x3a, op_spec=0x3b, stall_slot_backend=0x3d,
    stall_slot_frontend=0x3e, stall_backend_mem=0x4005, l1i_cache_lmiss=0x4006, l2d_cache_lmiss_rd=0x4009)
AMPERE_PER_CYCLE = {
    0x21: .2, 0x22: .002, 0x23: .15, 0x25: .45, 0x26: .3, 0x34: .001, 0x35: .0001, 0x39: .01, 0x3a: 1.4, 0x3b: 1.6,
    0x3d: 1.5, 0x3e: .95, 0x4005: .12, 0x4006: .001, 0x4009: .003, 0x40: .3, 0x50: .02, 0x70: .3, 0x71: .15,
    0x72: .45, 0x73: .5, 0x74: .1, 0x75: .05, 0x76: .2, 0x77: .01, 0x120: .004, 0xd201: .03, 0xd202: .02,
    0xd203: .04, 0xd204: .01, 0xd205: .08, 0xd206: .02, 0xd20b: .05, 0xd20c: .01, 0xd20d: .2, 0xd20e: .03,
    0xd20f: .1, 0xd300: 1.1, 0xd400: .2}


def arm_cores(m: Machine, rng: Random, name: str = "armv8_pmuv3_0", ampere: bool = False) -> None:
    pmu = m.add(Pmu(name, 10 if ampere else 6, {"event": "config:0-15", "long": "config1:0"},
                    aliases(ARM_EVENTS | (AMPERE_EVENTS if ampere else {}), 4), {"cpus": m.cpus()},
                    {"slots": f"0x{4 * ampere:08x}"}, PER_CPU | CHECK_GROUPS | ALLOW_EXCLUDE))
    sums: list[dict[int, float]] = [{} for _ in m.sockets]
    for cpu in range(m.cpu_count):
        cycles = rng.uniform(1e9, 3e9)
        loads = cycles * rng.uniform(.3, .5)
        l2 = loads * rng.uniform(.02, .12)
        rates = {0x11: cycles, 0x08: cycles * rng.uniform(.6, 1.3), 0x04: loads, 0x03: l2 * .9, 0x16: l2,
                 0x17: l2 * rng.uniform(.1, .6), 0x14: cycles * .3, 0x01: cycles * .002, 0x10: cycles * .003,
                 0x12: cycles * .22, 0x19: l2 * .8, 0x1b: cycles * 1.45, 0x1d: cycles}
        rates |= {0x52: rates[0x17] * .7, 0x53: rates[0x17] * .3}
        rates |= {code: cycles * share for code, share in AMPERE_PER_CYCLE.items() if ampere}
        unit, total = pmu.unit(str(cpu)), sums[cpu // m.cpus_per_socket]
        for code, rate in rates.items():
            unit.flow(code, rate, mask=0xffff)
            total[code] = total.get(code, 0) + rate
    for metric, part, whole in (("ipc", 0x08, 0x11), ("l1d_miss_ratio", 0x03, 0x04), ("l2_miss_ratio", 0x17, 0x16)):
        m.expect(metric, [s[part] for s in sums], [s[whole] for s in sums])
    for metric, part in (("l1d_mpki", 0x03), ("l2_mpki", 0x17)):
        m.expect(metric, [1000 * s[part] for s in sums], [s[0x08] for s in sums])


def coresight(m: Machine, name: str, identifier: str, socket: int, events: dict[str, int],
              formats: dict[str, str] | None = None, counters: int = 6) -> Unit:
    files = {"cpumask": "@readers", "associated_cpus": m.cpus(socket), "identifier": identifier}
    pmu = m.add(Pmu(name, counters, {"event": "config:0-32"} | (formats or {}),
                    aliases(events | {"cycles": CYCLES}), files, fixed=CYCLES))
    return pmu.unit(m.cpus(socket))


def bit_fields(reg: str, **bits: int | str) -> dict[str, str]:
    return {name: f"{reg}:{bit}" for name, bit in bits.items()}


UCF_EVENTS = dict(
    bus_cycles=0x1d, slc_allocate=0xf0, slc_wb=0xf3, slc_refill_rd=0x109, slc_refill_wr=0x10a, slc_hit_rd=0x119,
    slc_access_dataless=0x183, slc_access_atomic=0x184, slc_access_rd=0x111, slc_access_wr=0x112, local_snoop=0x180,
    ext_snp_access=0x181, ext_snp_evict=0x182)


def fabric_flows(unit: Unit, op: str, rate: float, miss: float, *filters: Filter) -> None:
    """`rate` bytes/s reach memory; `miss` is the share of cache accesses that they are."""
    write = op == "write"
    for code, count in ((0x123, rate), (0x121, rate / 64), (0x113, rate / miss), (0x111, rate / 64 / miss)):
        unit.flow(code + write, count, *filters)
    if not write:
        unit.flow(0x119, rate / 64 / miss * (1 - miss), *filters)
        unit.flow(0x109, rate / 64, *filters)


def tegra410(rng: Random, package_ids: tuple[int, ...] = (268435456, 285212672), counters: int = 6) -> Machine:
    """NVIDIA Tegra410 (Vera), two sockets, with GPU and CXL traffic that is not DRAM traffic."""
    m = Machine(list(package_ids), midr=0x4e0f0100)
    t = Traffic(rng, m.sockets, 1100e9)
    miss = [rng.uniform(.3, .8) for _ in m.sockets]
    latency = [rng.uniform(70, 110) + 60 * s for s in m.sockets]
    for s in reversed(m.sockets):
        ucf = coresight(
            m, f"nvidia_ucf_pmu_{s}", "2cf2036b", s,
            UCF_EVENTS | dict(slc_bytes_rd=0x113, slc_bytes_wr=0x114, mem_access_rd=0x121, mem_access_wr=0x122,
                              mem_bytes_rd=0x123, mem_bytes_wr=0x124),
            bit_fields("config1", src_loc_noncpu=0, src_loc_cpu=1, src_rem=2, dst_loc_cmem=8, dst_loc_gmem=9,
                       dst_loc_other=10, dst_rem=11), counters)
        for op in OPS:
            for source, target, rate in (
                    (2, 0x100, t.local(op, s) * .8), (1, 0x100, t.local(op, s) * .2), (4, 0x100, t.inbound(op, s)),
                    (2, 0x800, t.remote(op, s) * .7), (1, 0x800, t.remote(op, s) * .3),
                    (2, 0x200, rng.uniform(30e9, 60e9)), (2, 0x400, rng.uniform(10e9, 20e9))):
                fabric_flows(ucf, op, rate, miss[s], Filter(1, 0x7, source), Filter(1, 0xf00, target))
        ucf.flow(CYCLES, 2.5e9, clock=True)
        ucf.flow(0x1d, 2.5e9, clock=True)

        files = {"cpumask": "@readers", "associated_cpus": m.cpus(s), "identifier": "NVDA2021"}
        cmem = m.add(Pmu(f"nvidia_cmem_latency_pmu_{s}", 32, {"event": "config:0-1"},
                         aliases(dict(cycles=0, rd_req=1, rd_cum_outs=2)), files)).unit(m.cpus(s))
        requests, ghz = t.dram("read", s) / 32, 1.6
        cmem.flow(0, ghz * 1e9, clock=True)
        cmem.flow(1, requests)
        cmem.flow(2, requests * latency[s] * ghz)

        for complex_number in range(2):
            pcie = coresight(
                m, f"nvidia_pcie_pmu_{s}_rc_{complex_number}", "1030136b", s,
                dict(rd_bytes=0, wr_bytes=1, rd_req=2, wr_req=3, rd_cum_outs=4),
                bit_fields("config1", src_rp_mask="0-7", src_bdf="8-23", src_bdf_en=24) |
                bit_fields("config2", dst_loc_cmem=0, dst_loc_gmem=1, dst_loc_pcie_p2p=2, dst_loc_pcie_cxl=3,
                           dst_rem=4))
            read, write = t.local("read", s) * .05, t.local("write", s) * .05
            for code, rate in enumerate((read, write, read / 256, write / 256, read / 256 * 400)):
                pcie.flow(code, rate, Filter(1, 0xff, 1), Filter(2, 0x1f, 1))
            pcie.flow(CYCLES, 1e9, clock=True)
    t.expect(m, "dram", "local", *(("remote", "inbound") if len(m.sockets) > 1 else ()))
    reads = [t.dram("read", s) for s in m.sockets]
    m.expect("read_latency", [r * ns for r, ns in zip(reads, latency)], reads)
    m.set_truth("llc_miss_ratio", miss, None)
    del m.truth["total"]["llc_miss_ratio"]  # depends on the filter chosen; the socket figures do not
    m.expect_none("write_latency")
    arm_cores(m, rng)
    return m


def tegra410_one_socket(rng: Random) -> Machine:
    """NVIDIA Tegra410 with one socket, where nothing is remote."""
    m = tegra410(rng, (268435456,))
    m.expect_none("remote_read", "inbound_read", "remote_ratio")
    return m


def tegra410_four_counters(rng: Random) -> Machine:
    """NVIDIA Tegra410 whose fabric has four counters; the real number is not published."""
    return tegra410(rng, counters=4)


def grace(rng: Random, identifier: str = "2cf0036b", midr: int = 0x410fd4f0) -> Machine:
    """NVIDIA Grace Superchip, with the package ids of a real one."""
    m = Machine([36, 2364], midr=midr)
    t = Traffic(rng, m.sockets, 480e9)
    latency = [rng.uniform(110, 150) + 50 * s for s in m.sockets]
    for s in m.sockets:
        scf = coresight(m, f"nvidia_scf_pmu_{s}", identifier, s, dict(
            bus_cycles=0x1d, scf_cache_allocate=0xf0, scf_cache_refill=0xf1, scf_cache=0xf2, scf_cache_wb=0xf3,
            cmem_rd_data=0x1a5, cmem_rd_access=0x1a6, cmem_rd_outstanding=0x1a7, cmem_wb_data=0x1ab,
            cmem_wr_data=0x1b1, cmem_wr_access=0x1ca, cmem_wr_total_bytes=0x1db, remote_socket_wr_total_bytes=0x1a1,
            remote_socket_rd_data=0x1a2, remote_socket_rd_outstanding=0x1a3, remote_socket_rd_access=0x1a4) | {
            f"socket_{home}_{name}": code + home for home in range(4)
            for name, code in dict(rd_data=0x101, rd_outstanding=0x115, rd_access=0x12d).items()})
        read, remote, ghz = t.dram("read", s), t.remote("read", s), 2.3
        for code, rate in {0x1a5: read / 32, 0x1a6: read / 64, 0x1a7: read / 64 * latency[s] * ghz,
                           0x1db: t.dram("write", s), 0x1b1: t.dram("write", s) * .1, 0x1a1: t.remote("write", s),
                           0x1a2: remote / 32, 0x1a4: remote / 64, 0x1a3: remote / 64 * 400 * ghz,
                           0xf1: read / 64, 0xf2: read / 32}.items():
            scf.flow(code, rate)
        for home in m.sockets:
            asked, ns = t.matrix["read", s, home], latency[s] if home == s else 400
            for code, rate in {0x101: asked / 32, 0x12d: asked / 64, 0x115: asked / 64 * ns * ghz}.items():
                scf.flow(code + home, rate)
        scf.flow(CYCLES, ghz * 1e9, clock=True)
        scf.flow(0x1d, ghz * 1e9, clock=True)
    t.expect(m, "dram", "remote")
    reads = [t.dram("read", s) for s in m.sockets]
    m.expect("read_latency", [r * ns for r, ns in zip(reads, latency)], reads)
    arm_cores(m, rng)
    return m


def thor(rng: Random) -> Machine:
    """NVIDIA Jetson Thor: Tegra410's directory name, other events and filters, and four client PMUs."""
    m = Machine([0], midr=0x410fd830)
    t = Traffic(rng, m.sockets, 260e9)
    ucf = coresight(
        m, "nvidia_ucf_pmu_0", "2cf1036b", 0,
        {name: code for name, code in UCF_EVENTS.items() if name != "bus_cycles"} | dict(
            ucf_bus_cycles=0x1d, slc_refill=0xf1, slc_access=0xf2, slc_hit=0x118, slc_hit_wr=0x11a,
            any_access_rd=0x111, any_access_wr=0x112, any_byte_rd=0x113, any_byte_wr=0x114, any_outstanding_rd=0x115,
            local_dram_access_rd=0x121, local_dram_access_wr=0x122, local_dram_byte_rd=0x123,
            local_dram_byte_wr=0x124),
        bit_fields("config1", src_loc_noncpu=0, src_loc_cpu=1, src_rem=2, dst_loc=3, dst_rem=4))
    miss = rng.uniform(.3, .8)
    for op in OPS:
        for source, share in ((2, .4), (1, .6)):
            # A filter must name both a source and a destination, or neither.
            fabric_flows(ucf, op, t.dram(op, 0) * share, miss, Filter(1, 0x1f, source), Filter(1, 0x1f, 8))
    ucf.flow(0xf2, t.dram("read", 0) / 64 / miss)
    ucf.flow(0xf1, t.dram("read", 0) / 64)
    ucf.flow(0x118, t.dram("read", 0) / 64 / miss * (1 - miss))
    ucf.flow(0x115, t.dram("read", 0) / 64 / miss * 120 * 1.9)
    ucf.flow(CYCLES, 1.9e9, clock=True)
    ucf.flow(0x1d, 1.9e9, clock=True)
    common = {f"{name}_{place}": code + offset for offset, place in enumerate(("loc", "rem")) for name, code in dict(
        rd_bytes=0, wr_bytes=2, total_bytes=4, rd_req=6, wr_req=8, total_req=10, rd_cum_outs=12).items()}
    for client, name, identifier, share, events in (
            ("gpu", "ucf_gpu", "10a0036b", .45, dict(rd_bytes_loc_rem=0, wr_bytes_loc=2, wr_bytes_rem=3,
                                                     rd_req_loc_rem=6, wr_req_loc=8, wr_req_rem=9,
                                                     rd_cum_outs_loc_rem=12)),
            ("display", "display", "10d0036b", .03, dict(rd_bytes_loc=0, rd_req_loc=6, rd_cum_outs_loc=12)),
            ("vision", "vision", "10e0036b", .07, common), ("io", "uphy", "1080036b", .05, common)):
        unit = coresight(m, f"nvidia_{name}_pmu_0", identifier, 0, events)
        read, write = t.dram("read", 0) * share, t.dram("write", 0) * share * (client != "display")
        for code, rate in {0: read, 2: write, 4: read + write, 6: read / 64, 8: write / 64, 10: (read + write) / 64,
                           12: read * 5}.items():
            unit.flow(code, rate)
        unit.flow(CYCLES, 1e9, clock=True)
        m.expect(f"{client}_read", [read])
        if write:
            m.expect(f"{client}_write", [write])
    t.expect(m, "dram")
    m.expect("llc_miss_ratio", [miss], [1])
    m.expect_none("display_write", "remote_read")
    arm_cores(m, rng)
    return m


def orin(rng: Random) -> Machine:
    """NVIDIA Jetson AGX Orin: no cpumask, only CPU 0 counts, and no known bytes per access."""
    m = Machine([0], midr=0x410fd421)
    pmu = m.add(Pmu("scf_pmu", 6, {"unit": "config:0-3", "event": "config:4-15"}, aliases(dict(
        bus_access=0x19, bus_cycles=0x1d, bus_access_rd=0x60, bus_access_wr=0x61, bus_access_shared=0x62,
        bus_access_not_shared=0x63, bus_access_normal=0x64, bus_access_periph=0x65, scf_cache_allocate=0xf0,
        scf_cache_refill=0xf1, scf_cache=0xf2, scf_cache_wb=0xf3), 3), {}, rules=ALLOW_EXCLUDE))
    unit = pmu.unit("0")
    for cpu in range(1, m.cpu_count):
        pmu.unit(str(cpu))
    read, write, miss = rng.uniform(1e8, 4e8), rng.uniform(4e7, 1e8), rng.uniform(.2, .7)
    for code, rate in {0x60: read, 0x61: write, 0x19: (read + write) * 1.0075, 0x62: read, 0x63: write,
                       0x64: read + write, 0x65: 1e4, 0xf2: read / miss, 0xf1: read, 0xf0: read, 0xf3: write}.items():
        unit.flow(code << 4, rate)
    unit.flow(0x1d0, 1.2e9, clock=True)
    m.expect("bus_reads", [read])
    m.expect("bus_writes", [write])
    m.expect("llc_miss_ratio", [miss], [1])
    m.expect_none("dram_read", "dram_write", "read_latency")
    arm_cores(m, rng, "armv8_cortex_a78")
    return m


def imx8mm(rng: Random, identifier: str = "i.MX8MM", beat: int = 16) -> Machine:
    """NXP i.MX8M Mini: three counters and a cycle counter; an oversized group opens and never runs."""
    m = Machine([0], midr=0x410fd034)
    t = Traffic(rng, m.sockets, 450e6 * beat)
    unit = m.add(Pmu(
        "imx8_ddr0", 3, {"event": "config:0-7", "axi_id": "config1:0-15", "axi_mask": "config1:16-31",
                         "axi_port": "config2:0-2", "axi_channel": "config2:3-3"},
        aliases({"cycles": 0, "selfresh": 1, "read-accesses": 4, "write-accesses": 5, "read-cycles": 0x2a,
                 "write-cycles": 0x2b, "precharge": 0x31, "activate": 0x32, "read": 0x35, "write": 0x38,
                 "axid-read": 0x41, "axid-write": 0x42}, 2),
        {"cpumask": "@readers", "identifier": identifier}, {"filter": "1", "enhanced_filter": "0", "super_filter": "0"},
        rules=0, fixed=0)).unit(m.cpus())
    read, write = t.dram("read", 0) / beat, t.dram("write", 0) / beat
    for code, rate in {0x2a: read, 0x2b: write, 0x35: read / 4, 0x38: write / 4, 4: read / 3, 5: write / 3}.items():
        unit.flow(code, rate)
    unit.flow(0, 750e6, clock=True)
    t.expect(m, "dram")
    m.expect_none("read_latency", "remote_read")
    arm_cores(m, rng, "armv8_cortex_a53")
    return m


def ampereone(rng: Random) -> Machine:
    """AmpereOne, two sockets: memory controllers numbered in probe order, and every core event of its metrics."""
    m = Machine([36, 8442], midr=0xc00fac30)
    t = Traffic(rng, m.sockets, 330e9)
    places = [(s, share) for s in m.sockets for share in shares(rng, 8)]
    rng.shuffle(places)
    for number, (s, share) in enumerate(places):
        unit = coresight(m, f"ampere_mcu_pmu_{number}", "10000a16", s, dict(
            cycle_count=0, rd_sent=3, rda_sent=4, wr_sent=5, wra_sent=6, rd_rda_sent=0xf, wr_wra_sent=0x10),
            bit_fields("config1", threshold="0-7", rank="8-23", bank="24-55"))
        read, write = (t.dram(op, s) * share / 64 for op in OPS)
        for code, rate in {0xf: read, 3: read * .6, 4: read * .4, 0x10: write, 5: write * .6, 6: write * .4}.items():
            unit.flow(code, rate)
        unit.flow(CYCLES, 1.2e9, clock=True)
        unit.flow(0, 1.2e9, clock=True)
    t.expect(m, "dram")
    m.expect_none("read_latency", "remote_read")
    arm_cores(m, rng, ampere=True)
    return m


def x86_cores(m: Machine, rng: Random, cycles_code: int, counters: int) -> list[tuple[Unit, float]]:
    """Adds the `cpu` PMU with cycles and instructions; returns each CPU's unit and clock."""
    pmu = m.add(Pmu("cpu", counters, {"event": "config:0-7,32-35", "umask": "config:8-15", "edge": "config:18",
                                      "inv": "config:23", "cmask": "config:24-31"},
                    aliases({"cpu-cycles": cycles_code, "instructions": 0xc0}), {},
                    rules=PER_CPU | CHECK_GROUPS | ALLOW_EXCLUDE | RAW_TYPE))
    cores, instructions, cycles = [], [0.0 for _ in m.sockets], [0.0 for _ in m.sockets]
    for cpu in range(m.cpu_count):
        unit, hz, ipc = pmu.unit(str(cpu)), rng.uniform(2e9, 3.5e9), rng.uniform(.5, 2.5)
        unit.flow(cycles_code, hz)
        unit.flow(0xc0, hz * ipc)
        cycles[cpu // m.cpus_per_socket] += hz
        instructions[cpu // m.cpus_per_socket] += hz * ipc
        cores.append((unit, hz))
    m.expect("ipc", instructions, cycles)
    return cores


def df_config(event: int, umask: int) -> int:
    return event & 0xff | (umask & 0xff) << 8 | umask >> 8 << 24 | event >> 8 << 32


def genoa(rng: Random, channels: tuple[int, ...] = (12, 12), umc: bool = True, model: int = 0x11) -> Machine:
    """AMD EPYC Zen 4, two sockets: 136 fabric events on 16 counters, no events/ folders, groups unchecked."""
    m = Machine(list(range(len(channels))), x86=("AuthenticAMD", 0x19, model))
    t = Traffic(rng, m.sockets, 400e9 * min(channels) / 12)
    df = m.add(Pmu("amd_df", 16, {"event": "config:0-7,32-37", "umask": "config:8-15,24-27"}, rules=0))
    l3 = m.add(Pmu("amd_l3", 6, {"event": "config:0-7", "umask": "config:8-15"} | bit_fields(
        "config", coreid="42-44", enallslices=46, enallcores=47, sliceid="48-50", threadmask="56-57"), rules=0))
    waited, sampled, misses, lookups = ([0.0 for _ in m.sockets] for _ in range(4))
    for s in m.sockets:
        fabric = df.unit(m.cpus(s))
        for channel, share in enumerate(shares(rng, channels[s])):
            for write, op in enumerate(OPS):
                fabric.flow(df_config(0x1f + 0x40 * channel, 0x7fe + write), t.local(op, s) * share / 64)
                fabric.flow(df_config(0x1f + 0x40 * channel, 0xbfe + write), t.inbound(op, s) * share / 64)
            if not umc:
                continue
            unit = m.add(Pmu(f"amd_umc_{sum(channels[:s]) + channel}", 4,
                             {"event": "config:0-7", "rdwrmask": "config:8-9"}, rules=0)).unit(m.cpus(s))
            unit.flow(0, 2.4e9, clock=True)
            for bit, op in ((0x100, "read"), (0x200, "write")):
                unit.flow(0x0a, t.dram(op, s) * share / 64, Filter(0, 0x300, bit), mask=0xff)
                unit.flow(0x14, t.dram(op, s) * share / 8, Filter(0, 0x300, bit), mask=0xff)
        for write, op in enumerate(OPS):
            for umask, rate in ((0x7fe, t.local(op, s)), (0xbfe, t.remote(op, s))):
                for port, share in enumerate(shares(rng, 16)):
                    fabric.flow(df_config(0x41e + port % 2 + 0x40 * (port // 2), umask + write),
                                rate * .9 * share / (64 if write else 32))
                for port, share in enumerate(shares(rng, 4)):
                    fabric.flow(df_config(0x81f + 0x40 * port, umask + write), rate * .1 * share / 64)
        for link, share in enumerate(shares(rng, 8)):
            fabric.flow(df_config(0xb5f + 0x40 * link, 0xf3e), (t.inbound("read", s) + t.remote("write", s)) * share / 64)
        for cpu in range(s * m.cpus_per_socket, (s + 1) * m.cpus_per_socket):
            ccx, miss, hit = l3.unit(str(cpu)), rng.uniform(2e8, 9e8), rng.uniform(2e8, 9e8)
            ccx.flow(0x04, miss, Filter(0, 0xff00, 0x0100, False), mask=0xff)
            ccx.flow(0x04, hit, Filter(0, 0xff00, 0x0200, False), mask=0xff)
            misses[s] += miss
            lookups[s] += miss + hit
            for source, ns, requests in ((1, rng.uniform(100, 140), 4e6), (2, rng.uniform(200, 260), 1e6)):
                requests *= rng.uniform(.5, 1) * (source <= len(channels))
                for code, rate in ((0xac, requests * ns / 10), (0xad, requests)):
                    ccx.flow(0x0303c00000000000 | code, rate, Filter(0, 0xff00, source << 8, False),
                             mask=0x0307c000000000ff)
                waited[s] += requests * ns
                sampled[s] += requests
    t.expect(m, "dram", "local", *(("remote", "inbound") if len(channels) > 1 else ()))
    m.expect("read_latency", waited, sampled)
    m.expect("llc_miss_ratio", misses, lookups)
    for unit, hz in x86_cores(m, rng, 0x76, 6):
        for config, share in {0x0729: .5, 0xff44: .03, 0xf960: .035, 0x0964: .01, 0xf664: .025, 0xff70: .004,
                              0xff71: .003, 0xff72: .005, 0x4844: .004}.items():
            unit.flow(config, hz * share)
    return m


def xeon(m: Machine, rng: Random, cas: dict[str, tuple[int, int, str, float]], cha_clock: int) -> Traffic:
    """Eight iMC and six CHA boxes a socket; `cas` maps an alias (a leading - hides it) to event, umask, op and share."""
    t = Traffic(rng, m.sockets, 290e9)
    formats = {"event": "config:0-7", "umask": "config:8-15,32-55", "edge": "config:18", "inv": "config:23",
               "thresh": "config:24-31"}
    events = {"clockticks": f"event={cha_clock:#04x},umask=0x00"}
    for name, (event, umask, _, _) in cas.items():
        if not name.startswith("-"):
            events |= {name: f"event={event:#04x},umask={umask:#04x}", f"{name}.scale": "6.103515625e-5",
                       f"{name}.unit": "MiB"}
    split = [shares(rng, 8) for _ in m.sockets]
    for box in range(8):
        pmu = m.add(Pmu(f"uncore_imc_{box}", 4, formats, events))
        for s in m.sockets:
            unit = pmu.unit(m.cpus(s))
            unit.flow(cha_clock, 1.2e9, clock=True)
            unit.flow(0x101, 2.4e9, clock=True)
            for event, umask, op, share in cas.values():
                unit.flow(event | umask << 8, t.dram(op, s) * split[s][box] * share / 64)
    split, ghz = [shares(rng, 6) for _ in m.sockets], 2.4
    near, far = ([rng.uniform(low, low + 40) for _ in m.sockets] for low in (90, 180))
    for box in range(6):
        pmu = m.add(Pmu(f"uncore_cha_{box}", 4, formats | {"umask": "config:8-15,32-63"}, solo=0x36))
        for s in m.sockets:
            unit, share = pmu.unit(m.cpus(s)), split[s][box] / 64
            unit.flow(cha_clock, ghz * 1e9, clock=True)
            for bit, rate in ((1, t.local("read", s)), (2, t.inbound("read", s)),
                              (4, t.local("write", s)), (8, t.inbound("write", s))):
                unit.flow(0x50, rate * share, Filter(0, 0xff00, bit << 8, False), mask=0xff)
            for masks, rate, ns in (((0xc817fe, 0xc816fe, 0xc81786, 0xc81686), t.local("read", s), near[s]),
                                    ((0xc817fe, 0xc8177e, 0xc81786, 0xc81706), t.remote("read", s), far[s])):
                for extension in masks:
                    unit.flow(extension << 32 | 0x135, rate * share * .3)
                    unit.flow(extension << 32 | 0x136, rate * share * .3 * ns * ghz)
    t.expect(m, "dram", "local", "remote", "inbound")
    m.expect("read_latency", [t.local("read", s) * near[s] + t.remote("read", s) * far[s] for s in m.sockets],
             [t.local("read", s) + t.remote("read", s) for s in m.sockets])
    for unit, hz in x86_cores(m, rng, 0x3c, 8):
        for config, share in {0x4f2e: .02, 0x412e: .008, 0x81d0: .4, 0x08d1: .02, 0x10d1: .008, 0x0151: .03,
                              0xff24: .05, 0x3f24: .02}.items():
            unit.flow(config, hz * share)
    m.pmus[-1].events |= {"cache-references": "event=0x2e,umask=0x4f", "cache-misses": "event=0x2e,umask=0x41"}
    m.expect("llc_miss_ratio", [.4 for _ in m.sockets], [1 for _ in m.sockets])
    return t


def sapphire_rapids(rng: Random) -> Machine:
    """Intel Xeon, two sockets: one PMU serves both, aliases carry a scale, free-running look-alikes."""
    m = Machine([0, 1], x86=("GenuineIntel", 6, 0x8f))
    xeon(m, rng, {"cas_count_read": (5, 0xcf, "read", 1), "cas_count_write": (5, 0xf0, "write", 1)}, 1)
    for box in range(2):
        pmu = m.add(Pmu(f"uncore_imc_free_running_{box}", 3, {"event": "config:0-7", "umask": "config:8-15"}, {
            "dclk": "event=0xff,umask=0x10", "rpq_cycles": "event=0xff,umask=0x20",
            "wpq_cycles": "event=0xff,umask=0x21"}))
        for s in m.sockets:
            pmu.unit(m.cpus(s)).flow(0xff, 1e9, mask=0xff)
    return m


def bare(rng: Random) -> Machine:
    """A virtual machine with no hardware counters."""
    return Machine([0])


MACHINES = {make.__name__.replace("_", "-"): make
            for make in (tegra410, tegra410_one_socket, tegra410_four_counters, grace, thor, orin, imx8mm, ampereone,
                         genoa, sapphire_rapids, bare)}
