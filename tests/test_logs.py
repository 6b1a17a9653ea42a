"""Logs of perf stat, written here in each of its forms."""
import json

import support

READ = "nvidia_ucf_pmu_{}/mem_bytes_rd,dst_loc_cmem=1/"
HEADING = " Performance counter stats for 'system wide':\n\n"


def plain(rows, seconds):
    return HEADING + "".join(f"{row}\n" for row in rows) + f"\n       {seconds} seconds time elapsed\n"


class Logs(support.Case):
    def read(self, text, *arguments):
        return support.json_lines(self.run_program("replay", self.write("log", text), "--format=json", *arguments).stdout)

    def test_every_form_gives_the_same_figures(self):
        counts = list(enumerate([4_000_000, 6_000_000]))
        forms = {
            "plain": plain([f"  {count:,}      {READ.format(s)}" for s, count in counts], "2.000000000"),
            "german": plain([f"  {count:,}".replace(",", ".") + f"      {READ.format(s)}   (50,00%)" for s, count in counts], "2,000000000"),
            "french": plain([f"  {count:,}".replace(",", "\u202f") + f"      {READ.format(s)}" for s, count in counts], "2,000000000"),
            "interval": "".join(f"     2.000000000 S{s}        1    {count:,}      {READ.format(s)}\n12 items done\n" for s, count in counts),
            "json": "".join(json.dumps({"interval": 2.0, "counter-value": f"{count}.000000", "unit": "", "event": READ.format(s),
                                        "event-runtime": 10**9, "pcnt-running": 50.0}) + "\n" for s, count in counts),
        }
        for separator in ",", ";", "\t", "|":
            forms[separator] = "".join(separator.join([str(count), "", READ.format(s), "2000000000", "100.00", "", ""]) + "\n" for s, count in counts)
        for name, text in forms.items():
            for saved in text, "\ufeff" + text.replace("\n", "\r\n"):
                with self.subTest(name):
                    sample, = self.read(saved)
                    self.assertEqual((sample["platform"], sample["source"]), ("nvidia-tegra410", "perf-log"))
                    self.assertEqual([socket["dram_read"] for socket in sample["sockets"]], [2e6, 3e6])
                    self.assertNotIn("dram_write", sample["total"])

    def test_counts_in_mebibytes(self):
        sample, = self.read(plain(["   1,024.00 MiB  uncore_imc/cas_count_read/", "   0.50 MiB  uncore_imc/cas_count_write/"], "2.000000000"))
        self.assertEqual((sample["total"]["dram_read"], sample["total"]["dram_write"], sample["sockets"]), (2**29, 2**18, []))

    def test_scaled_counts_are_not_scaled_again(self):
        """The counts that Arnaldo Carvalho de Melo posted to linux-kernel on 6 December 2023."""
        counts = [38_420_402, 31_334_338, 54_012_661, 54_679_601, 0, 0, 0, 0]
        rows = [f"  {count:,}      dram_channel_data_controller_{i}      (50.04%)" for i, count in enumerate(counts)]
        total = self.read(plain(rows, "2.001465439"))[0]["total"]
        self.assert_near(total["dram_total"], 5706.123e6, 1e-6)
        self.assertNotIn("dram_read", total)

    def test_every_channel_counts_once(self):
        rows = [f"CPU{2 * (i // 12)}    {i + 1}      umc_cas_cmd.all [amd_umc_{i}]" for i in range(24)]
        sample, = self.read(plain(rows, "1.000000000"))
        self.assertEqual([socket["dram_total"] for socket in sample["sockets"]], [64 * 78, 64 * 222])

    def test_some_of_the_pmus_are_not_the_whole(self):
        sample, = self.read(plain(["  1.00 MiB  uncore_imc_0/cas_count_read/"], "1.000000000"))
        self.assertEqual(sample["total"]["quality"], {"dram_read": "partial"})
        sample, = self.read(plain([f"  5      {READ.format(1)}"], "1.000000000"))
        self.assertEqual([socket["dram_read"] for socket in sample["sockets"]], [None, 5])
        self.assertEqual(sample["total"]["quality"]["dram_read"], "partial")

    def test_what_was_not_counted_is_not_zero(self):
        rows = [f"  <not counted>      dram_channel_data_controller_{i}      (0.00%)" for i in range(8)]
        self.assertIsNone(self.read(plain(rows, "1.000000000"))[0]["total"]["dram_total"])

    def test_a_factor_is_never_guessed(self):
        text = plain(["  1000      imx8_ddr0/read-cycles/"], "1.000000000")
        self.assert_refused(["replay", "-b", self.write("log", text)], 1, "--platform", "nxp-imx8mq")
        self.assertEqual(self.read(text, "--platform", "nxp-imx8mq")[0]["total"]["dram_read"], 16000)

    def test_a_log_without_its_length(self):
        text = "64.00,MiB,uncore_imc/cas_count_read/,12000000000,100.00,,\n"
        self.assert_refused(["report", self.write("log", text)], 1, "-d")
        self.assertEqual(self.read(text, "-d", 2)[0]["total"]["dram_read"], 2**25)


if __name__ == "__main__":
    support.main()
