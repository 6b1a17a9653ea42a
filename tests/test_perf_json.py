"""--perf-metrics, on small files written for these tests."""
import json

import support

READS = {"EventName": "CAS.READ", "EventCode": "0x0a", "RdWrMask": "0x1", "Unit": "UMCPMC", "PerPkg": "1"}
RATE = {"MetricName": "rate", "MetricExpr": "cas.read * 64 / duration_time", "ScaleUnit": "1e-6MB/s",
        "MetricGroup": "Memory;Mine", "BriefDescription": "Reads"}


def metric(name, formula, **fields):
    return {"MetricName": name, "MetricExpr": formula} | fields


class PerfJson(support.Case):
    def setUp(self):
        super().setUp()
        self.truth = self.use_model("genoa").truth

    def file(self, *entries, name="mine.json"):
        return self.write(name, json.dumps(entries, indent=1))

    def result(self, path, names, *arguments):
        result = self.run_program("--perf-metrics", path, "-m", names, "--format", "json", "-n1", "-d20ms", *arguments)
        return json.loads(result.stdout), result.stderr

    def total(self, path, names):
        return self.result(path, names)[0]["total"]

    def test_a_metric_in_all_three_views_and_in_a_recording(self):
        sample, _ = self.result(self.file(READS, RATE), "memory", "--view", "pmu", "-r", "run.utop")
        for seen, true in zip([sample["total"], *sample["sockets"]], [self.truth["total"], *self.truth["sockets"]]):
            self.assert_near(seen["rate"], true["dram_read"] / 1e6)
        self.assert_near(sum(pmu["rate"] for pmu in sample["pmus"]), sample["total"]["rate"])
        recorded = support.recording_lines(self.folder / "run.utop")[1]["metrics"][0]
        self.assertEqual((recorded["name"], recorded["scale"], recorded["unit"]), ("rate", 1e-6, "MB/s"))

    def test_files_as_people_save_them(self):
        text = json.dumps([READS, RATE], indent=2)
        for content in ("\ufeff" + text, text.replace("\n", "\r\n"), text.replace("MetricExpr", "metricexpr"),
                        text[:-1] + ",]\n\n", text.replace('"0x0a"', "10")):
            self.assert_near(self.total(self.write("mine.json", content), "rate")["rate"],
                             self.truth["total"]["dram_read"] / 1e6)

    def test_a_reference_takes_the_value_before_its_scale(self):
        path = self.file(READS, RATE, metric("twice", "2 * RATE"))
        self.assert_near(self.total(path, "twice")["twice"], 2 * self.truth["total"]["dram_read"])

    def test_terms_beside_an_event_override_its_own(self):
        path = self.file(READS, metric("a", r"amd_umc@cas.read\,rdwrmask\=2@ * 64 / duration_time"),
                         metric("b", r"CAS.READ@rdwrmask\=2@ * 64 / duration_time"))
        for value in self.total(path, "a,b").values():
            self.assert_near(value, self.truth["total"]["dram_write"])

    def test_a_fault_costs_only_its_metric(self):
        path = self.file(READS, RATE, *(entry | {"MetricGroup": "Mine"} for entry in (
            metric("two words", "1"), metric("hen", "egg"), metric("egg", "hen"), metric("lost", "cas.raed"),
            metric("typo", "1 +* 2"), metric("comma", "1", ScaleUnit="0,5MB"), metric("late", "cas.read:R"))))
        sample, messages = self.result(path, "Mine")
        self.assertEqual(list(sample["total"]), ["rate"])
        for words in ("two words is left out", "cannot have spaces", "in terms of itself", "did you mean 'CAS.READ'",
                      "column 4: expected a number", "ScaleUnit '0,5MB'", "needs sampling", "mine.json:"):
            self.assertIn(words, messages)
        self.assertEqual(list(self.total(path, "hen,rate")), ["rate"])
        self.assert_refused(["--perf-metrics", path, "-m", "hen"], 1, "in terms of itself")

    def test_broken_files(self):
        for content, words in (('[\n{"a": 1}\n{"b": 2}]', "mine.json:3: a comma"), ('[{"a":\n\n nope}]', "mine.json:3"),
                               ("[{}", "ends too early"), ("", "ends too early"), ("[1]", "an object"),
                               ('[{"a":' + "[" * 99, "too deep"), ("[] x", "more after"),
                               ("[]".encode("utf-16"), "UTF-8")):
            self.assert_refused(["--perf-metrics", self.write("mine.json", content)], 1, words)
        self.assert_refused(["--perf-metrics", "absent"], 1, "cannot read absent")
        self.assert_refused(["--perf-metrics", self.sys], 1, "no .json files")

    def test_a_tree_gives_only_this_machines_folder(self):
        self.write("events/arch/x86/mapfile.csv", "Family-model,Version,Filename,EventType\r\n# note\r\n"
                   "AuthenticAMD-25-[245][0-9A-F],v1,old,core\r\nAuthenticAMD-25-[[:xdigit:]]+,v1,new,core\r\n")
        self.write("events/arch/x86/old/broken.json", "not JSON")
        self.file(READS, name="events/arch/x86/new/events.json")
        one_file = self.file(RATE, name="events/arch/x86/new/metrics.json")
        for path in ("events", "events/arch/x86", "events/arch/x86/new", one_file):
            self.assertIn("rate", self.total(path, "rate"))
        self.use_model("sapphire-rapids")
        self.assert_refused(["--perf-metrics", "events"], 1, "no line for this CPU, GenuineIntel-6-8F-1")
        self.file(metric("codes", "cpu@event\\=0xc0@"), name="events/arch/x86/new/codes.json")
        self.assert_refused(["--perf-metrics", "events/arch/x86/new", "-m", "codes"], 1, "another maker's CPU")

    def test_one_box_of_each_socket_is_still_one_clock(self):
        self.use_model("sapphire-rapids")
        sample, _ = self.result(self.file(metric("clock", "uncore_cha_0@event\\=0x1@ / duration_time")), "clock")
        self.assert_near(sample["total"]["clock"], sum(socket["clock"] for socket in sample["sockets"]) / 2)

    def test_standard_events_and_compat(self):
        truth = self.use_model("imx8mn").truth
        self.write("arm64/mapfile.csv", "0x00000000410fd030,v1,arm/a53,core\n")
        self.file({"EventName": "TICKS", "EventCode": "0x11"}, {"EventName": "DONE", "EventCode": "0x08"},
                  metric("speed", "DONE / TICKS", ScaleUnit="100%"), name="arm64/common.json")
        self.file({"ArchStdEvent": "TICKS", "EventCode": "0x99"}, {"ArchStdEvent": "done"},
                  {"ArchStdEvent": "speed", "ScaleUnit": "10tenths"}, name="arm64/arm/a53/all.json")
        for soc, factor in (("MM", 16), ("MN", 8)):
            where = {"Unit": "imx8_ddr", "Compat": f"i.MX8{soc}"}
            self.file({"EventName": "beats", "EventCode": "0x2a"} | where,
                      metric("bytes", f"beats * {factor} / duration_time", **where), name=f"arm64/nxp/{soc}/sys/all.json")
        total = self.total(".", "speed,bytes")
        self.assert_near(total["speed"], 10 * truth["total"]["ipc"])
        self.assert_near(total["bytes"], truth["total"]["dram_read"])

    def test_per_package_events_count_once(self):
        total = self.total(self.file({"EventName": "once", "EventCode": "0x76", "PerPkg": "1"},
                                     metric("n", "aggr_nr(once) + 10 * aggr_nr(instructions)")), "n")
        self.assertEqual(total["n"], 42)

    def test_thresholds(self):
        between = sum(socket["dram_read"] for socket in self.truth["sockets"]) / 2
        sample, _ = self.result(self.file(READS, RATE | {"MetricThreshold": f"rate > {between:.0f} & 1"}), "rate")
        self.assertEqual([socket.get("over_threshold") for socket in sample["sockets"]],
                         [["rate"] if socket["dram_read"] > between else None for socket in self.truth["sockets"]])

    def test_names_that_clash(self):
        path = self.file(metric("ipc", "7", MetricGroup="Mine"), metric("l3_far_latency", "ipc", MetricGroup="Mine"))
        total = self.total(path, "ipc,Mine,builtin.l3_far_latency")
        self.assert_near(total["ipc"], self.truth["total"]["ipc"])
        self.assertEqual((total["perf.ipc"], total["l3_far_latency"]), (7, 7))
        self.assertGreater(total["builtin.l3_far_latency"], 100)

    def test_hybrid_versions_count_on_their_own_cores(self):
        self.use_model("alder-lake")
        entries = [entry | {"Unit": unit} for unit in ("cpu_core", "cpu_atom")
                   for entry in ({"EventName": "TICKS", "EventCode": "0x3c"}, metric("ticks_seen", "TICKS"))]
        sample, _ = self.result(self.file(*entries), "ticks_seen", "--view", "pmu")
        self.assertEqual({pmu["name"]: [key for key in pmu if "ticks" in key] for pmu in sample["pmus"]},
                         {"cpu_atom": ["ticks_seen.cpu_atom"], "cpu_core": ["ticks_seen.cpu_core"]})

    def test_slots_leads_the_top_down_events(self):
        machine = self.use_model("sapphire-rapids")
        cores = next(pmu for pmu in machine.pmus if pmu.name == "cpu")
        cores.events |= {"slots": "event=0x00,umask=0x4", "topdown-retiring": "event=0x00,umask=0x80"}
        self.use_model(machine)
        self.result(self.file(metric("r", r"instructions + topdown\-retiring")), "r", "-r", "run.utop")
        plan = support.recording_lines(self.folder / "run.utop")[1]
        self.assertEqual([plan["events"][group["events"][0]]["spelling"] for group in plan["groups"]], ["cpu/slots/"] * 2)


if __name__ == "__main__":
    support.main()
