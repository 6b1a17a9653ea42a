"""Batch output, `list`, and what the program says to bad usage."""
import csv
import os
import signal
from datetime import datetime, timezone

import support
import manual_keys


class Formats(support.Case):
    def csv_rows(self, *arguments):
        result = self.run_program("--format", "csv", "-n", 2, "-d", "20ms", *arguments)
        return list(csv.reader(result.stdout.splitlines()))

    def test_csv_in_each_view(self):
        truth = self.use_model("tegra410").truth
        header, *rows = self.csv_rows("-m", "read_latency,dram_read")
        self.assertEqual(header, ["time", "interval", "scope", "read_latency", "dram_read"])
        self.assertEqual([row[2] for row in rows], ["total", "socket0", "socket1"] * 2)
        self.assert_near(float(rows[2][4]), truth["sockets"][1]["dram_read"])
        self.assertEqual([row[2] for row in self.csv_rows("--view", "aggregate")[1:]], ["total"] * 2)
        rows = self.csv_rows("--view", "pmu", "-m", "dram_read,ipc")[1:6]
        self.assertEqual([(row[2], bool(row[3]), bool(row[4])) for row in rows], [
            ("total", True, True), ("armv8_pmuv3_0@socket0", False, True), ("armv8_pmuv3_0@socket1", False, True),
            ("nvidia_ucf_pmu_0", True, False), ("nvidia_ucf_pmu_1", True, False)])

    def test_the_table_is_the_default_without_a_terminal(self):
        truth = self.use_model("tegra410").truth
        lines = self.run_program("-n", 1, "-d", "20ms", "-m", "read_latency").stdout.splitlines()
        self.assertEqual(lines[1].split(), ["total", "socket0", "socket1"])
        for cell, row in zip(lines[2].split()[1::2], [truth["total"], *truth["sockets"]], strict=True):
            self.assert_near(float(cell), row["read_latency"], 0.006)

    def test_json_times_join_up(self):
        samples = self.samples("--demo", count=5, delay="10ms")
        self.assertEqual(len(samples), 5)
        for before, after in zip(samples, samples[1:]):
            self.assertAlmostEqual(after["monotonic"] - before["monotonic"], after["interval"], delta=3e-6)
        stamp = datetime.strptime(samples[0]["time"], "%Y-%m-%dT%H:%M:%S.%f%z")
        self.assertLess(abs((datetime.now(timezone.utc) - stamp).total_seconds()), support.PATIENCE)

    def test_the_demo_says_so_everywhere(self):
        for arguments in (["--format", "table"], ["--format", "csv"], ["--format", "json"], ["list"],
                          ["list", "--format", "json"]):
            self.assertIn("simulated", self.run_program("--demo", "-n", 1, "-d", "1ms", *arguments).stdout)

    def test_list_gives_unit_formula_events_and_source(self):
        self.use_model("tegra410")
        text = self.run_program("list", "-m", "dram_read").stdout
        for words in ("dram_read [B/s]", "dram_rd / duration_time", "nvidia_ucf_pmu/mem_bytes_rd,dst_loc_cmem=1/",
                      "nvidia-tegra410-pmu.rst"):
            self.assertIn(words, text)
        listed = support.json_lines(self.run_program("list", "--format", "json").stdout)
        self.assertEqual({metric["name"] for metric in listed if metric.get("default")},
                         self.samples()[0]["total"].keys() - {"quality"})

    def test_records_are_flushed_and_signals_end_cleanly(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            process = self.start("--demo", "--format", "json", "-d", "0.05",
                                 preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
            self.assertTrue(process.stdout.readline().endswith("}\n"))
            process.send_signal(number)
            support.json_lines(process.stdout.read())
            self.assertEqual(process.wait(support.PATIENCE), 0)


class BadInput(support.Case):
    def test_wrong_usage(self):
        for arguments, words in (
                (["--dealy", "1"], "did you mean '--delay'"), (["-x"], "'-x'"), (["-d"], "needs a value"),
                (["-d", "fast"], "0.5, 10ms"), (["-d", "0"], "1 ms"), (["-d", "1,000"], "thousands"),
                (["-n", "0"], "above 0"), (["-n", "-1"], "above 0"), (["--format", "xml"], "table, csv, json or html"),
                (["--view", "core"], "aggregate"), (["--view", "curve"], "only the screen"),
                (["--theme", "nope"], "choose from"), (["--peak", "460"], "GB/s"), (["lsit"], "did you mean 'list'"),
                (["list", "more"], "'more'"), (["--demo=1"], "no value"), (["-q"], "--record"), (["-m", ""], "empty"),
                (["--platform", "nvidia-tegra41"], "did you mean 'nvidia-tegra410'"),
                (["--demo", "-m", "dram_raed"], "did you mean 'dram_read'"),
                (["--demo", "-m", "write_latency"], "time writes")):
            with self.subTest(arguments):
                self.assert_refused(arguments, 2, words)

    def test_no_counters_is_never_the_demo(self):
        self.use_model("bare")
        for arguments in ([], ["list"], ["-m", "dram_read"], ["-r", "run.utop"]):
            self.assert_refused(arguments, 1, "no supported PMU", "--demo")
        self.assertFalse((self.folder / "run.utop").exists())

    def test_no_sysfs(self):
        self.env["SYSFS_PATH"] = str(self.folder)
        self.assert_refused([], 1, "devices/system/cpu/online", "SYSFS_PATH")

    def test_a_full_disk(self):
        with open("/dev/full", "w") as full:
            for arguments in (["--demo", "-d", "1ms"], ["--demo", "list"], ["--help"]):
                self.assert_refused(arguments, 1, "standard output", "No space left", stdout=full)

    def test_a_closed_pipe(self):
        process = self.start("--demo", "-d", "1ms")
        process.stdout.close()
        self.assertEqual(process.wait(support.PATIENCE), 1)
        self.assertIn("reader has gone", process.stderr.read())

    def test_a_closed_standard_output(self):
        self.assert_refused(["--demo", "-d", "1ms"], 1, "standard output", preexec_fn=lambda: os.close(1))

    def test_the_manual_has_every_option(self):
        manual = (support.SOURCE / "man/uncoretop.1").read_text().replace("\\-", "-")
        options = [word for word in self.run_program("--help").stdout.split() if word.startswith("--")]
        self.assertIn("--delay", options)
        self.assertEqual([option for option in options if option[1:] not in manual], [])

    def test_the_manual_has_the_keys(self):
        self.assertIn(manual_keys.key_list(self.program), (support.SOURCE / "man/uncoretop.1").read_text())


if __name__ == "__main__":
    support.main()
