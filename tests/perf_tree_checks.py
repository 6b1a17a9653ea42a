"""perf's own metrics, from the tree in $PMU_EVENTS. Run by `make check-perf-json`."""
import json
import os
import random
import re
import statistics
from pathlib import Path

import lab_checks
import support
from model import Machine, Pmu

TREE = Path(os.environ["PMU_EVENTS"]).resolve()
RENAMED = {"L3PMC": "amd_l3", "DFPMC": "amd_df", "UMCPMC": "amd_umc"}
TERMS = """event umask cmask inv edge any ch_mask fc_mask type rdwrmask enallcores enallslices sliceid threadmask eventid
           offcore_rsp ldlat frontend thresh in_tx in_tx_cp filter_opc filter_tid filter_nc filter_state occ_sel axi_id
           axi_mask counter filter_opc0""".split()
IDENTIFIERS = ("43401", "43c01", "0x00000030")


def entries(path):
    content = json.loads(path.read_text())
    return content if isinstance(content, list) else []


def obliging_machine(path, listed, formulas, identifier):
    """Has every PMU, term and sysfs alias that these entries and formulas name."""
    vendor = "AuthenticAMD" if "amdzen" in str(path) else "GenuineIntel"
    machine = Machine([0], midr=0x410fd030) if "arm64" in str(path) else Machine([0], x86=(vendor, 6, 0))
    known = {entry.get("EventName", entry.get("ArchStdEvent", "")).lower() for entry in listed}
    units = {RENAMED.get(unit, unit.lower().replace(",", "0_")) for entry in listed if (unit := entry.get("Unit"))}
    units |= {name for name in re.findall(r"([\w.]+)@[^@ ]+@", formulas) if name.lower() not in known}
    aliases = set(re.findall(r"@([\w-]+)[@,]|(\w+(?:-\w+)+|\bTSC\b|\bcycles\b|\binstructions\b)", formulas.replace("\\", "")))
    names = {"".join(pair).lower() for pair in aliases} | {"cpu-cycles"}
    for name in units | (set() if "cpu_core" in units else {"cpu"}):
        is_core = name.startswith(("cpu", "armv8"))
        files = {"cpus" if is_core else "cpumask": "0", "identifier": identifier}
        machine.add(Pmu(name, 4, dict.fromkeys(TERMS, "config:0-63"), dict.fromkeys(names, "event=1"), files,
                        {"slots": "4"})).unit("0")
    return machine


class Compiling(support.Case):
    def outcomes(self, path, listed):
        """What `list` says of each name, under any of the identifiers that the entries ask for."""
        formulas = " ".join(entry.get("MetricExpr", "") for entry in listed)
        compats = {entry["Compat"] for entry in listed if "Compat" in entry}
        outcomes = {}
        for identifier in {name for name in (*compats, *IDENTIFIERS) if any(re.fullmatch(c, name) for c in compats)} or {""}:
            self.use_model(obliging_machine(path, listed, formulas, identifier))
            with open(self.sys.parent / "proc/cpuinfo", "a") as cpuinfo:
                cpuinfo.write("bogomips\t: 4000.00\n")
            for line in support.json_lines(self.run_program("list", "--perf-metrics", path, "--format", "json").stdout):
                outcomes[line["name"].removeprefix("perf.").lower()] = line
        return outcomes

    def test_every_formula_compiles(self):
        compiled, bound, reasons = 0, 0, set()
        folders = {path.parent for arch in ("x86", "arm64") for path in (TREE / "arch" / arch).rglob("*.json")}
        for folder in sorted(folders):
            listed = [entry for path in folder.glob("*.json") for entry in entries(path)]
            metrics = [entry for entry in listed if "MetricExpr" in entry]
            if not metrics:
                continue
            outcomes = self.outcomes(folder / "sbsa.json" if folder.name == "arm64" else folder, listed)
            for entry in metrics:
                name = entry.get("MetricName", entry.get("ArchStdEvent")).lower()
                outcome = outcomes.get(f"{name}.{entry.get('Unit', '').lower()}") or outcomes[name]
                if " " in name:  # refused for its name, so its formula is tried under another
                    renamed = self.write("renamed.json", json.dumps([entry | {"MetricName": "renamed"}]))
                    outcome = self.outcomes(renamed, listed)["renamed"]
                self.assertNotIn("broken", outcome, folder)
                compiled += 1
                bound += "formula" in outcome
                reasons.add(re.sub(r".*column \d+: ", "", outcome.get("absent", "")))
        print(f"\n{compiled} formulas compile, and {bound} find all their events; the others:", *sorted(reasons), sep="\n")
        self.assertGreater(compiled, 5000)
        self.assertGreater(bound, 0.97 * compiled)


def per_second(factor):
    return lambda value, interval: value * factor / interval


def times(factor):
    return lambda value, interval: value * factor


MIB, PERCENT = per_second(2**20), times(0.01)

# For each machine: perf's name, the true figure that it should equal, and how its unit converts.
AGREEMENTS = {
    "genoa": [
        ("dram_read_data_for_local_processor", "local_read", MIB),
        ("dram_write_data_for_local_processor", "local_write", MIB),
        ("dram_read_data_for_remote_processor", "inbound_read", MIB),
        ("dram_write_data_for_remote_processor", "inbound_write", MIB),
        ("local_socket_upstream_dma_read_data", "fabric_dma_local_read", MIB),
        ("remote_socket_upstream_dma_write_data", "fabric_dma_remote_write", MIB),
        ("local_socket_inbound_data_to_cpu", "fabric_cpu_local_in", MIB),
        ("local_socket_outbound_data_from_all_links", "fabric_link_out", MIB),
        ("umc_mem_read_bandwidth", "dram_read", times(1e6)), ("umc_mem_write_bandwidth", "dram_write", times(1e6)),
        ("umc_mem_bandwidth", "dram_total", times(1e6)), ("frontend_bound", "topdown_frontend", PERCENT),
        ("backend_bound", "topdown_backend", PERCENT), ("retiring", "topdown_retiring", PERCENT),
        ("backend_bound_memory", "topdown_backend_memory", PERCENT),
        ("frontend_bound_latency", "topdown_frontend_latency", PERCENT)],
    "sapphire-rapids": [
        ("memory_bandwidth_read", "dram_read", times(1e6)), ("memory_bandwidth_write", "dram_write", times(1e6)),
        ("memory_bandwidth_total", "dram_total", times(1e6)), ("tma_info_system_dram_bw_use", "dram_total", times(1e9)),
        ("llc_miss_local_memory_bandwidth_read", "local_read", times(1e6)),
        ("llc_miss_remote_memory_bandwidth_write", "inbound_write", times(1e6)),
        ("llc_demand_data_read_miss_latency", "read_latency", times(1)),
        ("llc_demand_data_read_miss_latency_for_local_requests", "local_read_latency", times(1)),
        ("llc_demand_data_read_miss_latency_for_remote_requests", "remote_read_latency", times(1)),
        ("tma_info_system_mem_read_latency", "read_latency", times(1)),
        ("upi_data_transmit_bw", "upi_sent", times(1e6)), ("tma_info_thread_ipc", "ipc", times(1))],
    "ampereone": [
        ("perf.ipc", "ipc", times(1)), ("l1d_cache_miss_ratio", "l1d_miss_ratio", times(1)),
        ("l2_cache_miss_ratio", "l2_miss_ratio", times(1)), ("retired_fraction", "topdown_retiring", PERCENT),
        ("backend_bound", "topdown_backend", PERCENT), ("frontend_bound", "topdown_frontend", PERCENT),
        ("backend_memory", "topdown_backend_memory", PERCENT), ("load_percentage", "mix_load", PERCENT),
        ("ixu_pipe_utilization", "ixu_utilization", PERCENT), ("dtlb_walk_ratio", "dtlb_walk_ratio", times(1))],
    "imx8mm": [("imx8mm_ddr_read.all", "dram_read", per_second(1024)),
               ("imx8mm_ddr_write.all", "dram_write", per_second(1024))],
}


class Agreeing(lab_checks.LabCase):
    def test_the_figures_are_the_true_ones_in_every_scope(self):
        for name, agreements in AGREEMENTS.items():
            machine = support.MACHINES[name](random.Random(lab_checks.SEED))
            wanted = ",".join(metric for metric, _, _ in agreements)
            samples = self.samples_in_lab(name, f"--perf-metrics {TREE} -m {wanted} -d 1 -n 3")
            for metric, figure, convert in agreements:
                truth = machine.truth if figure in machine.truth["total"] else machine.extra
                for index, true in enumerate([truth["total"], *truth["sockets"]]):
                    with self.subTest(machine=name, metric=metric, scope=index):
                        seen = [convert([sample["total"], *sample["sockets"]][index][metric], sample["interval"])
                                for sample in samples]
                        self.assert_near(statistics.median(seen), true[figure], 0.03)


if __name__ == "__main__":
    support.main()
