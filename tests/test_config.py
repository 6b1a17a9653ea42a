"""The configuration file: reading it, and saving it with W."""
import os
import unittest

import support

PATH = ".config/uncoretop/uncoretop.cfg"
SAMPLE = (support.TESTS / "data/version-1.cfg").read_text()


class Config(support.ScreenCase):
    def setUp(self):
        super().setUp()
        self.truth = self.use_model("tegra410").truth

    def table(self, *arguments):
        return [line.split() for line in self.run_program("-n", 1, *arguments).stdout.splitlines()[1:]]

    def test_version_1_as_people_save_it(self):
        total = self.truth["total"]["dram_total"]
        expected = [["total"], ["dram_total", f"{total / 2**30:.1f}", "GiB/s"],
                    ["dram_utilization", f"{100 * total / 4e12:.0f}", "%"]]
        for content in (SAMPLE, "\ufeff" + SAMPLE.replace("\n", "\r\n\r\n"), SAMPLE.upper(), SAMPLE + "# end",
                        SAMPLE.replace('"0.02s"', "0.02").replace(";", ""), SAMPLE.replace("0.02s", "0,02"),
                        SAMPLE.replace('"dram_total,dram_utilization"', '["dram_total", "dram_utilization"]')):
            with self.subTest(content):
                self.write(PATH, content)
                self.assertEqual(self.table(), expected)

    def test_flags_win_over_the_user_who_wins_over_the_system(self):
        self.write("etc/uncoretop/uncoretop.cfg", 'metrics = "ipc"; view = "aggregate"; interval = "1ms";')
        self.assertEqual([row[0] for row in self.table()], ["total", "ipc"])
        self.write(PATH, 'metrics = "l2_mpki";')
        self.assertEqual([row[0] for row in self.table()], ["total", "l2_mpki"])
        rows = self.table("-m", "ipc", "-m", "l1d_mpki", "--view", "socket")
        self.assertEqual([rows[0], rows[1][0], rows[2][0]], [["total", "socket0", "socket1"], "ipc", "l1d_mpki"])
        self.assertEqual(self.table("-c", self.write("other.cfg", 'metrics = "l1d_mpki"; interval = 0.001;'))[1][0],
                         "l1d_mpki")

    def test_mistakes_name_the_file_and_the_line(self):
        for line, words in (("intervall = 1;", "did you mean 'interval'"), ("interval = 0,5;", "decimals with a point"),
                            ("interval = 0;", "1 ms"), ('view = "al";', "choose from socket"),
                            ('theme = "drak";', "no theme"), ('mouse = "no";', "true or false"),
                            ("peak = 460;", "460.8GB/s"), ("version = 2;", "later uncoretop"),
                            ('metrics = "dram_raed";', "did you mean 'dram_read'"), ("theme = light;", "syntax error"),
                            ('view = "pmu"; VIEW = "socket";', "set twice")):
            with self.subTest(line):
                self.write(PATH, f"# mine\n\n{line}\n")
                self.assert_refused(["-n", 1], 1, "uncoretop.cfg:3: ", words)
        self.assert_refused(["-c", "absent.cfg"], 1, "cannot read absent.cfg")

    def test_saving_changes_only_the_values(self):
        self.write("dotfiles/real.cfg", '# mine\r\nTheme /* why */ = "mono" ; metrics = [ "ipc", # ]\r\n "dram" ];\r\n'
                   'recordings = "dotfiles"; interval = 5 // slow')
        (self.folder / PATH).parent.mkdir(parents=True)
        (self.folder / PATH).symlink_to("../../dotfiles/real.cfg")
        terminal = self.screen("-m", "dram", "--peak", "460.8GB/s")
        terminal.wait_for("Socket 0")
        terminal.press("a", "-", "u", "T", "w", "W")
        terminal.wait_for("Settings saved")
        self.assertEqual((self.folder / "dotfiles/real.cfg").read_bytes().decode().split("\r\n"), [
            "# mine", 'Theme /* why */ = "colour-blind-safe" ; metrics = "dram";',
            'recordings = "dotfiles"; interval = "2s" // slow', "version = 1;", 'view = "aggregate";',
            'units = "binary";', 'glyphs = "braille";', "mouse = true;", 'peak = "460.8GB/s";', ""])
        self.assertEqual(sorted(path.suffix for path in (self.folder / "dotfiles").iterdir()), [".cfg", ".utop"])
        self.screen().wait_for("All sockets", "2.0 s", "GiB/s")

    def test_a_file_that_broke_meanwhile_is_kept(self):
        terminal = self.screen(columns=200)
        terminal.wait_for("Socket 0")
        self.write(PATH, "half an edit")
        terminal.press("W")
        terminal.wait_for("uncoretop.cfg:1: syntax error")
        self.assertEqual((self.folder / PATH).read_text(), "half an edit")

    @unittest.skipIf(os.geteuid(), "needs root")
    def test_under_sudo_the_files_are_the_users(self):
        self.folder.chmod(0o777)
        self.env |= {"SUDO_UID": "54321", "SUDO_GID": "54322"}
        terminal = self.screen("-r", "run.utop")
        terminal.wait_for("Socket 0")
        terminal.press("w", "W")
        terminal.wait_for("Settings saved")
        made = [*self.folder.glob("*.utop"), self.folder / ".config", self.folder / PATH]
        self.assertEqual([(path.stat().st_uid, path.stat().st_gid) for path in made], [(54321, 54322)] * 4)


if __name__ == "__main__":
    support.main()
