"""Recordings as other programs read them, by the specification in the manual."""
import gzip
import json
import resource
import signal
import struct
import zlib

import support


def members(data):
    """Yields each gzip member's stated length and first time, its real length, and its lines."""
    while data:
        inflater = zlib.decompressobj(31)
        text = inflater.decompress(data).decode()
        assert data[12:16] == b"UT\x10\x00"
        yield *struct.unpack("<Qq", data[16:32]), len(data) - len(inflater.unused_data), text.splitlines(True)
        data = inflater.unused_data


def rate_of(plan, sample, name, socket):
    """Counts per second of one event: its counts over its running times, in every group that has it."""
    event = [event["name"] for event in plan["events"]].index(name)
    rows = [(row[1], row[2 + group["events"].index(event)]) for group, row in zip(plan["groups"], sample["counts"])
            if event in group["events"] and plan["units"][group["unit"]]["socket"] == socket]
    return sum(count for _, count in rows) / sum(running for running, _ in rows) * 1e9


class Recording(support.Case):
    def test_it_holds_the_counts_behind_the_output(self):
        self.use_model("tegra410")
        printed = self.samples("-r", "run.utop", count=3)
        header, plan, *samples = support.recording_lines(self.folder / "run.utop")
        self.assertEqual((header["type"], header["version"], header["source"]), ("header", 1, "live"))
        self.assertEqual([socket["package_id"] for socket in header["sockets"]], [268435456, 285212672])
        self.assertEqual(plan["metrics"][0]["formula"], "dram_rd / duration_time")
        for shown, sample in zip(printed, samples, strict=True):
            self.assertEqual((sample["type"], sample["plan"]), ("sample", plan["plan"]))
            self.assert_near(rate_of(plan, sample, "dram_rd", 1), shown["sockets"][1]["dram_read"], 1e-9)

    def test_members_decode_alone_and_state_their_length(self):
        self.run_program("--demo", "-q", "-r", "run.utop", "-d", "1ms", "-n", 2600)
        found = list(members((self.folder / "run.utop").read_bytes()))
        self.assertGreater(len(found), 1)
        self.assertEqual(sum(len(lines) - 2 for *_, lines in found), 2600)
        for stated, time, length, lines in found:
            self.assertEqual(stated, length)
            self.assertEqual([json.loads(line)["type"] for line in lines[:3]], ["header", "plan", "sample"])
            self.assertAlmostEqual(json.loads(lines[2])["time"], time / 1e9, delta=1e-5)
            for line in lines:
                self.assertEqual(json.loads(line)["check"], zlib.crc32(line[:line.rindex(',"check"')].encode()))

    def test_standard_output_gets_nothing_else(self):
        data = self.run_program("--demo", "-b", "-r", "-", "-d", "1ms", "-n", 2, text=False).stdout
        self.assertEqual(len(support.json_lines(gzip.decompress(data).decode())), 4)
        self.assertEqual(next(members(data))[0], 0)

    def test_an_existing_file_is_kept(self):
        self.write("precious", "mine")
        (self.folder / "link").symlink_to("precious")
        (self.folder / "dangling").symlink_to("elsewhere")
        for name in ("precious", "link", "dangling"):
            self.assert_refused(["--demo", "-r", name, "-n", 1], 1, name, "--force")
        self.assertEqual((self.folder / "precious").read_text(), "mine")
        self.assertFalse((self.folder / "elsewhere").exists())
        self.samples("--demo", "-r", "precious", "--force")
        self.assertEqual(support.recording_lines(self.folder / "precious")[0]["source"], "simulated")

    def test_failed_writes_are_reported(self):
        arguments = ["--demo", "-q", "-d", "1ms", "-r"]
        self.assert_refused([*arguments, "/dev/full"], 1, "/dev/full", "free some space")
        self.assert_refused([*arguments, "no/folder.utop"], 1, "no/folder.utop", "No such file")
        process = self.start(*arguments, "big.utop")
        support.wait_until((self.folder / "big.utop").exists)  # a sanitizer needs larger files to start
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (4096, 4096))
        self.assertRegex(process.communicate(timeout=support.PATIENCE)[1], "big.utop.*ulimit")
        self.assertEqual(process.returncode, 1)

    def test_an_interrupt_keeps_the_unfinished_interval(self):
        process = self.start("--demo", "-q", "-d", "1h", "-r", "run.utop")
        support.wait_until((self.folder / "run.utop").exists)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(support.PATIENCE), 0)
        self.assertEqual([line["type"] for line in support.recording_lines(self.folder / "run.utop")],
                         ["header", "plan", "sample"])

    def test_a_stalled_reader_does_not_hold_it_up(self):
        path = self.folder / "run.utop"
        process = self.start("--demo", "--format", "json", "-d", "1ms", "-r", path)
        # The unread pipe and the queue behind it hold fewer samples than this.
        support.wait_until(lambda: path.exists() and sum(len(lines) for *_, lines in members(path.read_bytes())) > 1500)
        process.terminate()
        self.assertEqual(process.wait(support.PATIENCE), 0)


if __name__ == "__main__":
    support.main()
