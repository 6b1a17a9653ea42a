"""NVIDIA's Tegra410, Grace and Jetson machines."""
from random import Random

from model import ALLOW_EXCLUDE, OPS, Filter, Machine, Maker, Pmu, Tally, Traffic, Unit, aliases, bit_fields, shares
from parts import arm_cores, coresight, socket_files

VERA_PACKAGES = (268435456, 285212672)
VERA_MIDR = 0x4e0f0100
UCF_EVENTS = dict(
    slc_allocate=0xf0, slc_wb=0xf3, slc_refill_rd=0x109, slc_refill_wr=0x10a, slc_hit_rd=0x119,
    slc_access_dataless=0x183, slc_access_atomic=0x184, slc_access_rd=0x111, slc_access_wr=0x112, local_snoop=0x180,
    ext_snp_access=0x181, ext_snp_evict=0x182)
SCF_EVENTS = dict(
    bus_cycles=0x1d, scf_cache_allocate=0xf0, scf_cache_refill=0xf1, scf_cache=0xf2, scf_cache_wb=0xf3,
    cmem_rd_data=0x1a5, cmem_rd_access=0x1a6, cmem_rd_outstanding=0x1a7, cmem_wb_data=0x1ab, cmem_wr_data=0x1b1,
    cmem_wr_access=0x1ca, cmem_wr_total_bytes=0x1db, remote_socket_wr_total_bytes=0x1a1, remote_socket_rd_data=0x1a2,
    remote_socket_rd_outstanding=0x1a3, remote_socket_rd_access=0x1a4) | {
    f"socket_{home}_{name}": code + home for home in range(4)
    for name, code in dict(rd_data=0x101, rd_outstanding=0x115, rd_access=0x12d).items()}
CLIENT_EVENTS = {
    f"{name}_{place}": code + offset for offset, place in enumerate(("loc", "rem")) for name, code in dict(
        rd_bytes=0, wr_bytes=2, total_bytes=4, rd_req=6, wr_req=8, total_req=10, rd_cum_outs=12).items()}
PCIE_EVENTS = dict(rd_bytes=0, wr_bytes=1, rd_req=2, wr_req=3)
THOR_FILTERS = dict(
    vision=bit_fields("config1", vi_0="0-1", vi_1="2-3", isp_0="4-7", isp_1="8-11", vic="12-13", pva="14-19"),
    uphy=bit_fields("config1", pcie_rp_1=0, pcie_rp_2=1, pcie_rp_3=2, pcie_rp_4=3, pcie_rp_5=4, xusb="5-10", mgbe_0=11,
                    mgbe_1=12, mgbe_2=13, mgbe_3=14, eqos=15, ufs=16))
THOR_ENGINES = dict(vision=dict(vi=range(4), isp=range(4, 12), vic=range(12, 14), pva=range(14, 20)),
                    uphy=dict(pcie=range(5), usb=range(5, 11), ethernet=range(11, 16), ufs=range(16, 17)))
LINK_CODES = dict(in_read=1, in_write=3, out_read=5, out_write=7)  # of the outstanding count; requests are the next


def fabric_flows(unit: Unit, op: str, rate: float, miss: float, *filters: Filter) -> None:
    """`rate` bytes/s reach memory; `miss` is the share of cache accesses that they are."""
    write = op == "write"
    for code, count in ((0x123, rate), (0x121, rate / 64), (0x113, rate / miss), (0x111, rate / 64 / miss)):
        unit.flow(code + write, count, *filters)
    if not write:
        unit.flow(0x119, rate / 64 / miss * (1 - miss), *filters)
        unit.flow(0x109, rate / 64, *filters)


def client_flows(unit: Unit, read: float, write: float, *filters: Filter, remote: bool = False) -> None:
    for code, rate in {0: read, 2: write, 4: read + write, 6: read / 64, 8: write / 64, 10: (read + write) / 64,
                       12: read * 5}.items():
        unit.flow(code + remote, rate, *filters)


def fixed_counters(m: Machine, name: str, identifier: str, socket: int, hz: float, events: dict[str, int],
                   formats: dict[str, str], **files: str) -> Unit:
    """One of Tegra410's latency PMUs, whose events never compete."""
    pmu = m.add(Pmu(f"nvidia_{name}_pmu_{socket}", 32, formats, aliases({"cycles": 0} | events),
                    socket_files(m, socket, identifier) | files))
    unit = pmu.unit(m.cpus(socket))
    unit.flow(0, hz, clock=True)
    return unit


def root_complexes(m: Machine, rng: Random, t: Traffic, s: int, tally: Tally) -> None:
    ghz = 1.3
    for number, share in enumerate(shares(rng, 2)):
        pcie = coresight(
            m, f"nvidia_pcie_pmu_{s}_rc_{number}", "1030136b", s, ghz * 1e9, PCIE_EVENTS | dict(rd_cum_outs=4),
            bit_fields("config1", src_rp_mask="0-7", src_bdf="8-23", src_bdf_en=24) |
            bit_fields("config2", dst_loc_cmem=0, dst_loc_gmem=1, dst_loc_pcie_p2p=2, dst_loc_pcie_cxl=3, dst_rem=4))
        for port, target, kind in ((0x01, 0x01, t.local), (0x80, 0x10, t.remote)):
            read, write = (kind(op, s) * .1 * share for op in OPS)
            ns = rng.uniform(300, 700)
            for code, rate in enumerate((read, write, read / 256, write / 256, read / 256 * ns * ghz)):
                pcie.flow(code, rate, Filter(1, 0xff, port), Filter(2, 0x1f, target))
            tally.add("io_read", s, read)
            tally.add("io_write", s, write)
            tally.mean("pcie_read_latency", s, ns, read)

        inward = coresight(
            m, f"nvidia_pcie_tgt_pmu_{s}_rc_{number}", "1070036b", s, 1.04e9, PCIE_EVENTS,
            bit_fields("config", event="0-2", dst_rp_mask="3-10", dst_addr_en=11) |
            {"dst_addr_base": "config1:0-63", "dst_addr_mask": "config2:0-63"}, cycles=4)
        for code, op in enumerate(OPS):
            for port in (0, 7):
                rate = rng.uniform(1e9, 4e9)
                inward.flow(code, rate, Filter(0, 0xff << 3, 8 << port), mask=0x807)
                inward.flow(code + 2, rate / 64, Filter(0, 0xff << 3, 8 << port), mask=0x807)
                tally.add(f"pcie_target_{op}", s, rate)


def links(m: Machine, rng: Random, s: int, tally: Tally) -> None:
    ghz = 1.87
    for name, identifier, peer, metrics in (
            ("nvlink_c2c", "NVDA2023", "nr_gpu=2", {way: f"c2c_{way}" for way in LINK_CODES}),
            ("nvclink", "NVDA2022", "nr_cpu=1", {way: f"nvclink_{way}" for way in ("in_read", "out_read")}),
            ("nvdlink", "NVDA2020", "nr_cxlmem=1", {"in_read": "cxl_read"})):
        if name == "nvclink" and len(m.sockets) == 1:
            m.expect_none(*(f"{metric}_latency" for metric in metrics.values()), extra=True)
            continue
        gpus = name == "nvlink_c2c"
        events = {f"{way.replace('read', 'rd').replace('write', 'wr')}_{count}": LINK_CODES[way] + offset
                  for way in metrics for offset, count in enumerate(("cum_outs", "req"))}
        unit = fixed_counters(m, name, identifier, s, ghz * 1e9, events,
                              {"event": "config:0-3"} | ({"gpu_mask": "config1:0-1"} if gpus else {}), peer=peer)
        for way, metric in metrics.items():
            for bit in (1, 2) if gpus else (1,):
                requests, ns, gpu = rng.uniform(1e8, 9e8), rng.uniform(150, 600), Filter(1, 3 * gpus, bit)
                unit.flow(LINK_CODES[way], requests * ns * ghz, gpu)
                unit.flow(LINK_CODES[way] + 1, requests, gpu)
                tally.mean(f"{metric}_latency", s, ns, requests)


def tegra410(rng: Random, package_ids: tuple[int, ...] = VERA_PACKAGES, counters: int = 6) -> Machine:
    """NVIDIA Tegra410 (Vera), two sockets, with GPU and CXL traffic that is not DRAM traffic."""
    m = Machine(list(package_ids), midr=VERA_MIDR, platform="nvidia-tegra410")
    t, tally = Traffic(rng, m.sockets, 1100e9), Tally(m)
    miss = [rng.uniform(.3, .8) for _ in m.sockets]
    latency = [rng.uniform(70, 110) + 60 * s for s in m.sockets]
    for s in reversed(m.sockets):
        ucf = coresight(
            m, f"nvidia_ucf_pmu_{s}", "2cf2036b", s, 2.5e9,
            UCF_EVENTS | dict(bus_cycles=0x1d, slc_bytes_rd=0x113, slc_bytes_wr=0x114, mem_access_rd=0x121,
                              mem_access_wr=0x122, mem_bytes_rd=0x123, mem_bytes_wr=0x124),
            bit_fields("config1", src_loc_noncpu=0, src_loc_cpu=1, src_rem=2, dst_loc_cmem=8, dst_loc_gmem=9,
                       dst_loc_other=10, dst_rem=11), counters)
        for op in OPS:
            gpu, cxl = rng.uniform(30e9, 60e9), rng.uniform(10e9, 20e9)
            for source, target, rate in (
                    (2, 0x100, t.local(op, s) * .8), (1, 0x100, t.local(op, s) * .2), (4, 0x100, t.inbound(op, s)),
                    (2, 0x800, t.remote(op, s) * .7), (1, 0x800, t.remote(op, s) * .3),
                    (2, 0x200, gpu), (2, 0x400, cxl)):
                fabric_flows(ucf, op, rate, miss[s], Filter(1, 0x7, source), Filter(1, 0xf00, target))
            tally.add(f"gpu_memory_{op}", s, gpu)
            tally.add(f"cxl_memory_{op}", s, cxl)
        ucf.flow(0x1d, 2.5e9, clock=True)

        requests, ghz = t.dram("read", s) / 32, 1.6
        cmem = fixed_counters(m, "cmem_latency", "NVDA2021", s, ghz * 1e9, dict(rd_req=1, rd_cum_outs=2),
                              {"event": "config:0-1"})
        cmem.flow(1, requests)
        cmem.flow(2, requests * latency[s] * ghz)
        tally.mean("read_latency", s, latency[s], requests)
    t.expect(m, "dram", "local", *(("remote", "inbound") if len(m.sockets) > 1 else ()))
    m.set_truth("llc_miss_ratio", miss, None)
    del m.truth["total"]["llc_miss_ratio"]  # depends on the filter chosen; the socket figures do not
    m.expect_none("write_latency")
    arm_cores(m, rng)
    for s in m.sockets:
        root_complexes(m, rng, t, s, tally)
        links(m, rng, s, tally)
    tally.expect("read_latency")
    return m


def tegra410_one_socket(rng: Random) -> Machine:
    """NVIDIA Tegra410 with one socket, where nothing is remote."""
    m = tegra410(rng, VERA_PACKAGES[:1])
    m.expect_none("remote_read", "inbound_read", "remote_ratio")
    return m


def tegra410_four_counters(rng: Random) -> Machine:
    """NVIDIA Tegra410 whose fabric has four counters; the real number is not published."""
    return tegra410(rng, counters=4)


def unrecognised_tegra410(rng: Random, generic: bool) -> Machine:
    """Under a kernel that does not know the chip, only refills and write-backs are known to count."""
    m = Machine(list(VERA_PACKAGES), midr=VERA_MIDR, platform="nvidia-tegra410", quality={"dram_total": "estimated"})
    t = Traffic(rng, m.sockets, 1100e9)
    fabric, pcie, target = "2cf2036b", "1030136b", "1070036b"
    probed = [(1, pcie), (1, fabric), (0, target), (0, pcie), (0, fabric), (1, target)]
    for number, (s, identifier) in enumerate(probed):
        if generic or identifier == target:
            unit = coresight(m, f"nvidia_uncore_pmu_{number}", identifier, s, 2.5e9, {}, {"filter": "config1:0-31"})
        elif identifier == fabric:
            unit = coresight(m, f"nvidia_scf_pmu_{s}", identifier, s, 2.5e9, SCF_EVENTS)
        else:
            unit = coresight(m, f"nvidia_pcie_pmu_{s}", identifier, s, 1.3e9, CLIENT_EVENTS,
                             {"root_port": "config1:0-9"})
        if identifier == fabric:
            unit.flow(0xf1, t.dram("read", s) / 64)
            unit.flow(0xf3, t.dram("write", s) / 64)
            unit.flow(0x1d, 2.5e9, clock=True)
        else:
            unit.flow(0, rng.uniform(1e9, 5e9), mask=1 << 32)  # whatever the code, it is not DRAM traffic
    m.expect("dram_total", [t.total(s) for s in m.sockets])
    m.expect_none("dram_read", "dram_write", "read_latency", "remote_read")
    m.expect_none("io_read", "io_write", extra=True)
    arm_cores(m, rng)
    return m


def tegra410_generic_name(rng: Random) -> Machine:
    """NVIDIA Tegra410 whose PMUs all have one name and a probe-order number; identifiers tell them apart."""
    return unrecognised_tegra410(rng, generic=True)


def tegra410_named_grace(rng: Random) -> Machine:
    """NVIDIA Tegra410 under a kernel that takes it for Grace, whose DRAM events count nothing here."""
    return unrecognised_tegra410(rng, generic=False)


def grace_clients(m: Machine, rng: Random, s: int, tally: Tally) -> None:
    """The PMUs beside the fabric's, as before Linux 6.14: an unset port filter selects no port."""
    formats = {"pcie": {"root_port": "config1:0-9"}, "cnvlink": {"rem_socket": "config1:0-3"}}
    for name, identifier, metric, ports in (
            ("pcie", "1030036b", "io", [Filter(1, 0x3ff, bit, False) for bit in (1, 0x200)]),
            ("nvlink_c2c0", "1050036b", "c2c", [Filter(0, 0, 0)]),
            ("nvlink_c2c1", "1040036b", "c2c", [Filter(0, 0, 0)]),
            ("cnvlink", "1060036b", "", [Filter(1, 0xf, 2 >> s, False)])):
        unit = coresight(m, f"nvidia_{name}_pmu_{s}", identifier, s, 1.5e9, CLIENT_EVENTS, formats.get(name))
        for port in ports:
            for remote in (False, True):
                read, write = rng.uniform(2e9, 20e9), rng.uniform(1e9, 10e9)
                client_flows(unit, read, write, port, remote=remote)
                if metric:
                    tally.add(f"{metric}_read", s, read)
                    tally.add(f"{metric}_write", s, write)


def grace(rng: Random) -> Machine:
    """NVIDIA Grace Superchip, with the package ids of a real one; its fabric PMU misses GPUs and most DMA."""
    m = Machine([36, 2364], midr=0x410fd4f0, platform="nvidia-grace",
                quality=dict.fromkeys(("dram_read", "dram_write", "dram_total"), "partial"))
    t, tally = Traffic(rng, m.sockets, 480e9), Tally(m)
    for s in m.sockets:
        read, remote, ghz, latency = t.dram("read", s), t.remote("read", s), 2.3, rng.uniform(110, 150) + 50 * s
        scf = coresight(m, f"nvidia_scf_pmu_{s}", "2cf0036b", s, ghz * 1e9, SCF_EVENTS)
        for code, rate in {0x1a5: read / 32, 0x1a6: read / 64, 0x1a7: read / 64 * latency * ghz,
                           0x1db: t.dram("write", s), 0x1b1: t.dram("write", s) * .1, 0x1a1: t.remote("write", s),
                           0x1a2: remote / 32, 0x1a4: remote / 64, 0x1a3: remote / 64 * 400 * ghz,
                           0xf1: read / 64, 0xf2: read / 32}.items():
            scf.flow(code, rate)
        for home in m.sockets:
            asked, ns = t.matrix["read", s, home], latency if home == s else 400
            for code, rate in {0x101: asked / 32, 0x12d: asked / 64, 0x115: asked / 64 * ns * ghz}.items():
                scf.flow(code + home, rate)
        scf.flow(0x1d, ghz * 1e9, clock=True)
        tally.mean("read_latency", s, latency, read)
        grace_clients(m, rng, s, tally)
    t.expect(m, "dram", "remote")
    tally.expect("read_latency", "io_read", "io_write")
    arm_cores(m, rng)
    return m


def thor_engines(m: Machine, rng: Random, unit: Unit, read: float, write: float, engines: dict[str, range]) -> None:
    """Spreads a client's traffic over the filter bits of its engines."""
    bits = [(engine, bit) for engine, span in engines.items() for bit in span]
    tally = Tally(m)
    for (engine, bit), reads, writes in zip(bits, shares(rng, len(bits)), shares(rng, len(bits))):
        client_flows(unit, read * reads, write * writes, Filter(1, (1 << len(bits)) - 1, 1 << bit))
        tally.add(f"{engine}_read", 0, read * reads)
        tally.add(f"{engine}_write", 0, write * writes)
    tally.expect()


def thor(rng: Random) -> Machine:
    """NVIDIA Jetson Thor: Tegra410's directory name, other events and filters, and four client PMUs."""
    m = Machine([0], midr=0x410fd830, platform="nvidia-thor")
    t = Traffic(rng, m.sockets, 260e9)
    ucf = coresight(
        m, "nvidia_ucf_pmu_0", "2cf1036b", 0, 1.9e9, UCF_EVENTS | dict(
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
    accesses = t.dram("read", 0) / 64 / miss
    for code, share in {0xf2: 1, 0xf1: miss, 0x118: 1 - miss, 0x115: 120 * 1.9}.items():
        ucf.flow(code, accesses * share)
    ucf.flow(0x1d, 1.9e9, clock=True)
    for client, name, identifier, share, events in (
            ("gpu", "ucf_gpu", "10a0036b", .45,
             dict(rd_bytes_loc_rem=0, wr_bytes_loc=2, wr_bytes_rem=3, rd_req_loc_rem=6, wr_req_loc=8, wr_req_rem=9,
                  rd_cum_outs_loc_rem=12)),
            ("display", "display", "10d0036b", .03, dict(rd_bytes_loc=0, rd_req_loc=6, rd_cum_outs_loc=12)),
            ("vision", "vision", "10e0036b", .07, CLIENT_EVENTS), ("io", "uphy", "1080036b", .05, CLIENT_EVENTS)):
        unit = coresight(m, f"nvidia_{name}_pmu_0", identifier, 0, 1e9, events, THOR_FILTERS.get(name))
        read, write = t.dram("read", 0) * share, t.dram("write", 0) * share * (client != "display")
        if name in THOR_ENGINES:
            thor_engines(m, rng, unit, read, write, THOR_ENGINES[name])
        else:
            client_flows(unit, read, write)
        m.expect(f"{client}_read", [read])
        if write:
            m.expect(f"{client}_write", [write])
    t.expect(m, "dram")
    m.expect("llc_miss_ratio", [miss], [1])
    m.expect_none("display_write", "remote_read")
    arm_cores(m, rng)
    return m


def thor_with_clock(rng: Random) -> Machine:
    """NVIDIA Jetson Thor whose memory clock is in sysfs, and below its maximum."""
    m, hz = thor(rng), 3_200_000_000
    m.files = {"class/devfreq/bwmgr/cur_freq": str(hz), "class/devfreq/bwmgr/max_freq": "4266000000"}
    m.needs_tree = True
    m.expect("dram_clock", [hz], extra=True)
    return m


def orin(rng: Random) -> Machine:
    """NVIDIA Jetson AGX Orin: no cpumask, only CPU 0 counts, and no known bytes per access."""
    m = Machine([0], midr=0x410fd421, platform="nvidia-orin")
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
    m.expect_none("dram_read", "dram_write", "dram_total", "read_latency")
    arm_cores(m, rng, "armv8_cortex_a78")
    return m


def orin_with_emc(rng: Random) -> Machine:
    """A Jetson Orin with eight channels, whose activity monitor gives a level in debugfs."""
    m, busy_khz, channels = orin(rng), rng.randrange(400_000, 1_800_000), 8
    m.files = {f"kernel/debug/{path}": str(value) for path, value in {
        "cactmon/mc_all": busy_khz, "tegra_mc_utils/num_channel": channels, "bpmp/debug/clk/emc/rate": 2_133_000_000,
        "bpmp/debug/clk/emc/max_rate": 3_199_000_000}.items()}
    m.needs_tree, m.quality = True, {"dram_total": "estimated"}
    m.expect("dram_total", [busy_khz * 1000 * 4 * channels])
    return m


MAKERS: list[Maker] = [
    tegra410, tegra410_one_socket, tegra410_four_counters, tegra410_generic_name, tegra410_named_grace, grace, thor,
    thor_with_clock, orin, orin_with_emc]
