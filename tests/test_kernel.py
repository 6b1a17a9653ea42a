"""The shipped program against this host's own kernel, on its software PMU."""
import json
import mmap
import os
import resource
import shutil
import signal
import subprocess

import support
import tree

PAGE_FAULTS = str(support.SOURCE / "docs/page-faults.cfg")


class Kernel(support.Case):
    def test_a_users_file_counts_page_faults(self):
        process = self.start("--platform", PAGE_FAULTS, "-m", "page_faults", "--format", "json", "-d", "0.1")
        process.stdout.readline()
        pages = 30000
        with mmap.mmap(-1, pages * mmap.PAGESIZE, mmap.MAP_PRIVATE) as memory:
            memory.madvise(mmap.MADV_NOHUGEPAGE)
            memory[::mmap.PAGESIZE] = bytes(pages)
        counted = 0
        for _ in range(50):
            sample = json.loads(process.stdout.readline())
            counted += sample["total"]["page_faults"] * sample["interval"]
            if counted > 0.95 * pages:
                return
        self.fail(f"counted {counted} of {pages} faults")

    def test_tegra410_on_the_software_clock(self):
        self.use_tree(tree.write, "tegra410")
        socket = self.samples(delay="0.2")[0]["sockets"][0]
        # Every event counts nanoseconds.
        self.assert_near(socket["dram_read"], 1e9, 0.05)
        self.assert_near(socket["read_latency"], 1, 0.05)
        self.assert_near(socket["ipc"], 1, 0.05)

    def test_one_descriptor_for_each_chosen_event(self):
        self.use_tree(tree.write, "tegra410-one-socket")
        process = self.start("-m", "dram_total,read_latency", "-d", "10ms")
        process.stdout.readline()
        folder = f"/proc/{process.pid}/fd"
        self.assertEqual(sum("perf_event" in os.readlink(f"{folder}/{name}") for name in os.listdir(folder)), 5)
        process.send_signal(signal.SIGINT)

    def test_the_descriptor_limit(self):
        self.use_tree(tree.write, "tegra410")
        self.run_program("-n", 1, "-d", "1ms",
                         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (12, 200)))
        self.assert_refused(["-n", 1], 1, "limit of 16", "prlimit",
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16)))

    def test_permission(self):
        with open("/proc/sys/kernel/perf_event_paranoid") as file:
            level = int(file.read())
        if os.geteuid() or level < 1:
            self.skipTest("needs root, and a kernel that refuses others")
        self.folder.chmod(0o755)
        self.program = shutil.copy(self.program, self.folder)
        self.assert_refused(["--platform", shutil.copy(PAGE_FAULTS, self.folder)], 1, f"paranoid is {level}",
                            "sudo sysctl kernel.perf_event_paranoid=0", user=65534)


if __name__ == "__main__":
    trial = subprocess.run([support.PROGRAM, "--platform", PAGE_FAULTS, "-n1", "-d1ms"], capture_output=True, text=True)
    if any(words in trial.stderr for words in ("permission to count", "seccomp", "no perf events")):
        support.skip_file(trial.stderr)
    support.main()
