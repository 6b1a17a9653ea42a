"""A user's own platform files: the language, and the messages for its mistakes."""
import support

GOOD = r"""title = "Mine";
peak = "900.5GB/s";
events = { reads = "nvidia_ucf_pmu/mem_bytes_rd,dst_loc_cmem=1/"; };
metrics = {
    dram_read = "reads / duration_time";
    dram_write = "nvidia_ucf_pmu@mem_bytes_wr\,dst_loc_cmem\=1@ / duration_time";
};
# the end"""


class Descriptions(support.Case):
    def setUp(self):
        super().setUp()
        self.truth = self.use_model("tegra410").truth

    def sample_of(self, content, *arguments):
        return self.samples("--platform", self.write("mine.cfg", content), *arguments)[0]

    def values_of(self, formula):
        sample = self.sample_of(f'metrics = {{ x = "{formula}"; clock = "nvidia_ucf_pmu@cycles@"; }};')
        return [scope["x"] for scope in (sample["total"], *sample["sockets"])]

    def test_files_as_people_save_them(self):
        for content in (GOOD, "\ufeff" + GOOD, GOOD.replace("\n", "\r\n"), GOOD.replace("\n", "\n\n"),
                        GOOD.replace("metrics", "Metrics").replace("dram_read", "DRAM_Read"),
                        GOOD.replace("900.5GB/s", "900,5 gb/s"), GOOD.replace("\\", "\\\\")):
            with self.subTest(content):
                sample = self.sample_of(content)
                self.assertEqual(sample["platform"], "mine")
                self.assert_near(sample["total"]["dram_utilization"], self.truth["total"]["dram_total"] / 1801e9)
                self.assert_near(sample["total"]["ipc"], self.truth["total"]["ipc"])

    def test_counts_of_things_follow_the_scope(self):
        self.assertEqual(self.values_of("#num_packages"), [2, 1, 1])
        self.assertEqual(self.values_of("#NUM_CORES + 10 * #num_dies + 100 * #num_cpus"), [424, 412, 412])
        self.assertEqual(self.values_of("aggr_nr(nvidia_pcie_pmu_0_rc@rd_req@)"), [2, 2, None])
        self.assertEqual(self.values_of("aggr_nr(cpu_cycles) + 10 * source_count(cpu_cycles)"), [14, 12, 12])
        self.assertEqual(self.values_of("source_count(mem_bytes_rd)"), [2, 1, 1])

    def test_conditions_choose_what_is_opened(self):
        self.assertEqual(self.values_of("nothing if has_event(nothing) else 7"), [7, 7, 7])
        self.assertEqual(self.values_of("strcmp_cpuid_str(0x4e0f0100) + 2 * #smt_on"), [1, 1, 1])

    def test_alternatives_defines_and_sums(self):
        total = self.sample_of("""
            events = { both = "nvidia_ucf_pmu/event=0x123|0x124,dst_loc_cmem=1/"; };
            define = { per_second = "1 / duration_time"; };
            metrics = { dram_total = { alternatives = (
                { formula = "missing_pmu@bytes@"; },
                { formula = "1"; when = "#num_packages > 2"; },
                { formula = "both * per_second"; quality = "estimated"; }); }; };""")["total"]
        self.assert_near(total["dram_total"], self.truth["total"]["dram_total"])
        self.assertEqual(total["quality"], {"dram_total": "estimated"})

    def test_a_file_in_the_users_folder_wins(self):
        self.write(".config/uncoretop/platforms/nvidia-tegra410.cfg", """
            extends = "nvidia-tegra410"; match = { pmu = "nvidia_ucf_pmu"; }; peak = "900GB/s";
            optional = { extra = { doubled = { unit = "B/s"; formula = "2 * dram_read"; }; }; };""")
        total = self.samples()[0]["total"]
        self.assertEqual(total["dram_peak"], 1800e9)
        self.assertNotIn("doubled", total)
        self.assert_near(self.samples("-m", "extra")[0]["total"]["doubled"], 2 * self.truth["total"]["dram_read"])

    def test_a_level_from_a_file(self):
        (self.sys / "rate").write_text("4266000000\n")
        sample = self.sample_of('files = { hz = ["absent", "rate"]; }; metrics = { clock = "hz"; };')
        self.assertEqual(sample["sockets"][0]["clock"], 4266e6)

    def test_a_metric_that_is_left_out_is_named(self):
        path = self.write("mine.cfg", GOOD.replace("mem_bytes_rd", "mem_bytes_read"))
        result = self.run_program("--platform", path, "-n", 1, "-d", "1ms")
        self.assertIn("dram_read is left out: nvidia_ucf_pmu_0 has no event or term 'mem_bytes_read'", result.stderr)

    def test_mistakes_name_the_file_the_place_and_the_cause(self):
        for content, words in (
                (GOOD.replace("reads / ", "reads / / "), "mine.cfg:5:26: expected a number"),
                (GOOD.replace("reads / ", "raeds / "), "mine.cfg:5:18: 'raeds' is not the name"),
                (GOOD.replace("@ / duration_time", '@ /"\n  /* " */ " duration_tmie'), "mine.cfg:7:13: "),
                (GOOD.replace("reads / ", r"a\\-b + $ / "), "mine.cfg:5:26: expected a number"),
                (GOOD.replace("reads / ", "#sockets / "), "mine.cfg:5:18: unknown literal"),
                (GOOD.replace("reads / ", "dram_total / "), "in terms of itself"),
                ('define = { a = "b"; b = "a"; }; metrics = { x = "a"; };', "in terms of itself"),
                (GOOD.replace("title", "titel"), "mine.cfg:1: unknown setting 'titel' (did you mean 'title'?)"),
                (GOOD.replace('"Mine"', "Mine"), "mine.cfg:1: syntax error at 'title = Mine;'"),
                (GOOD.replace("900.5GB/s", "1,200GB/s"), "mine.cfg:2: the comma"),
                (GOOD.replace('"900.5GB/s"', "900500000000"), "mine.cfg:2: the value of 'peak' must be in"),
                (GOOD[:GOOD.rindex("}")], "ends inside a setting"),
                (GOOD.encode("utf-16"), "save it as UTF-8"),
                ('@include "/"', "mine.cfg:1: @include"),
                ("#" * 300000, "limit of 256 KiB"),
                ("metrics = 3;", "must be a group"),
                ('metrics = { x = { unit = "ns"; }; };', "has no 'formula'"),
                ('metrics = { dram_read = { formula = "1"; unit = "MB/s"; }; };', "always 'B/s'"),
                ('metrics = { x = { formula = "1"; when = "cpu_cycles"; }; };', "cannot depend on counts"),
                ('match = { pmu = "x"; identifier = "("; };', "regular expression"),
                ('extends = "armv9";', "did you mean 'armv8'"),
                ('title = "\\x1b[2J"; \x1b', "mine.cfg:1: syntax error")):
            with self.subTest(words):
                self.assert_refused(["--platform", self.write("mine.cfg", content)], 1, words)
        self.assert_refused(["--platform", "./absent.cfg"], 1, "cannot read ./absent.cfg")

    def test_its_text_cannot_drive_the_terminal(self):
        path = self.write("mine.cfg", GOOD.replace("Mine", r"\x1b]0;owned\x07"))
        for arguments in (["list"], ["-n", 1, "-d", "1ms"]):
            text = self.run_program("--platform", path, *arguments).stdout
            self.assertIn("?]0;owned?", text)


if __name__ == "__main__":
    support.main()
