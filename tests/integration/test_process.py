"""The cache, and what goes wrong around a process."""
import json
import os
import resource
import signal
import subprocess
import time
import unittest.mock

from support import PROGRAM, STRIDED, InFolder


class Cache(InFolder):
    def setUp(self):
        super().setUp()
        self.write("a.cu", "#include <vector>\n#include <sizes.h>\n" + STRIDED.replace("* 32", "* STRIDE"))
        self.write("system/sizes.h", "#define STRIDE 32\n")
        self.cache = self.folder / "cache"
        self.command = [PROGRAM, "report", "--cuda-path=none", "a.cu", "--", "-isystem", "system"]
        self.cold = self.report("none")

    def report(self, cache, **options):
        return self.execute(*self.command, env={**os.environ, "WARPLINT_CACHE": str(cache)}, **options)

    def start(self):
        return subprocess.Popen(self.command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                text=True, env={**os.environ, "WARPLINT_CACHE": str(self.cache)})

    def test_parallel_and_later_runs_give_what_a_cold_one_does(self):
        for process in [self.start() for _ in range(4)]:
            self.assertEqual(process.communicate()[0], self.cold)
        # For each side, two layers of headers with their records, and what was made of it; the kernels, the run and the predictions.
        self.assertEqual(len(list(self.cache.glob("llvmcache-*"))), 13)
        self.assertEqual(self.report(self.cache), self.cold)

    def test_a_damaged_entry_is_made_again(self):
        self.report(self.cache)
        for damage in (lambda data: data[:len(data) // 2], lambda data: data[:9000] + bytes(99) + data[9099:], lambda _: b""):
            for entry in self.cache.glob("llvmcache-*"):
                entry.write_bytes(damage(entry.read_bytes()))
            self.assertEqual(self.report(self.cache), self.cold)

    def test_a_changed_header_is_read_again(self):
        self.report(self.cache)
        self.write("system/sizes.h", "#define STRIDE 1\n")
        self.assertEqual(self.report(self.cache), self.report("none"))
        self.assertNotEqual(self.report(self.cache), self.cold)

    def assert_follows(self, change):
        before = self.report(self.cache)
        change()
        self.assertEqual(self.report(self.cache), self.report("none"))
        self.assertNotEqual(self.report(self.cache), before)

    def test_a_header_that_keeps_its_size_and_time_is_read_again(self):
        header = self.folder / "system/sizes.h"
        times = header.stat().st_atime_ns, header.stat().st_mtime_ns
        self.assert_follows(lambda: (header.write_text("#define STRIDE 16\n"), os.utime(header, ns=times)))

    def test_a_save_during_a_run_leaves_no_stale_entry(self):
        # A pipe holds the parse still, after it has read the header that is then saved.
        self.write("a.cu", '#include "stride.h"\n#include "gate.h"\n' + STRIDED.replace("* 32", "* STRIDE"))
        self.write("stride.h", "#define STRIDE 1\n")
        gate = self.folder / "gate.h"
        os.mkfifo(gate)
        with self.start() as process:
            with open(gate, "w"):
                self.write("stride.h", "#define STRIDE 8\n")
                self.write("gate.h", "")
            process.communicate()
        self.assertEqual(self.report(self.cache), self.report("none"))

    def test_the_flags_of_other_files_count(self):
        stepped = STRIDED.replace("float *out)", "float *out, int step)").replace("* 32", "* step")
        self.write("a.cu", stepped.replace("(in, out)", "(in, out, step)"))
        self.write("main.cu", "void run(const float *, float *, int);\nint main() { run(nullptr, nullptr, STEP); }\n")

        def build_with(step):
            self.write("compile_commands.json", json.dumps([
                {"directory": str(self.folder), "file": name, "command": f"nvcc {flag} -c {name}"}
                for name, flag in (("a.cu", ""), ("main.cu", f"-DSTEP={step}"))]))

        environment = {**os.environ, "WARPLINT_CACHE": str(self.cache)}
        build_with(32)
        self.execute(PROGRAM, "--cuda-path=none", "-p", ".", status=1, env=environment)
        self.execute(PROGRAM, "--cuda-path=none", "a.cu", status=1, env=environment)
        build_with(1)
        self.execute(PROGRAM, "--cuda-path=none", "a.cu", env=environment)

    def test_a_header_that_appears_is_found(self):
        self.write("early/other.h", "")
        self.command[-2:-2] = ["-isystem", "early"]
        asking = "#if !__has_include(<tuned.h>)\n#define STRIDE 8\n#else\n#define STRIDE 4\n#endif\n"
        self.assert_follows(lambda: self.write("early/sizes.h", asking))
        self.assert_follows(lambda: self.write("early/tuned.h", ""))

    def test_the_environments_search_path_counts(self):
        self.write("other/sizes.h", "#define STRIDE 2\n")
        with unittest.mock.patch.dict(os.environ):
            self.assert_follows(lambda: os.environ.update(CPATH="other"))

    def test_a_relative_cache_home_is_ignored(self):
        for home in "", "relative":
            self.execute(*self.command, env={**os.environ, "WARPLINT_CACHE": "", "XDG_CACHE_HOME": home, "HOME": str(self.cache)})
            self.assertEqual({path.name for path in self.folder.iterdir()}, {"a.cu", "system", "cache"})

    def test_a_folder_that_cannot_be_written_or_is_full_costs_only_time(self):
        self.assertEqual(self.report(self.folder / "a.cu/cache"), self.cold)
        self.assertEqual(self.report(self.cache, preexec_fn=limit_file_size), self.cold)
        self.assertEqual(self.report(self.cache), self.cold)

    def test_an_interrupt_leaves_it_usable(self):
        for delay in 0.05, 0.2, 0.4, 0.6:
            process = self.start()
            time.sleep(delay)
            process.send_signal(signal.SIGINT)
            process.communicate()
        self.assertEqual(self.report(self.cache), self.cold)


class Launcher(InFolder):
    def command(self, script):
        self.write("nvcc", f"#!/bin/sh\n{script}\n").chmod(0o700)
        return [PROGRAM, "wrap", "--cuda-path=none", "./nvcc", "-c", self.write("a.cu", STRIDED)]

    def test_the_status_is_the_compilers_whatever_is_inherited(self):
        self.execute(*self.command("exit 7"), status=7, preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
        self.execute(*self.command("exit 0"), preexec_fn=lambda: os.close(2))
        self.execute(*self.command("exit 0"), preexec_fn=lambda: os.dup2(os.open("/dev/full", os.O_WRONLY), 2))

    def test_the_compiler_ends_with_it(self):
        for ending in signal.SIGTERM, signal.SIGKILL:
            with subprocess.Popen(self.command("echo started; exec sleep 600"), cwd=self.folder, stdout=subprocess.PIPE) as process:
                process.stdout.readline()
                process.send_signal(ending)
                process.communicate(timeout=60)  # the pipe closes when both have ended
                self.assertEqual(process.returncode, -ending)


def limit_file_size():
    """Stands in for a full disk."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))


class Output(InFolder):
    def test_a_full_disk_leaves_sources_and_baselines_whole(self):
        source = "__global__ void k(float *a) { __shared__ volatile float t[32][32];\n" \
                 "for (int i = 0; i < 999; ++i) t[0][threadIdx.x] = t[threadIdx.x][i % 32]; }\nvoid f(float *a) { k<<<9999, 32>>>(a); }\n"
        files = {"a.cu": source, "baseline.yaml": "version: 1\nfindings: []\n"}
        for name, text in files.items():
            self.write(name, text)
        for option in "--unsafe-fixes", "--write-baseline=baseline.yaml", "-obaseline.yaml":
            self.execute(PROGRAM, "--cuda-path=none", option, "a.cu", status=2, preexec_fn=limit_file_size)
            self.assertEqual({path.name: path.read_text() for path in self.folder.iterdir()}, files)

    def test_a_terminal_shows_the_progress_of_a_long_run_and_a_pipe_does_not(self):
        # The parse waits for this header, until the time is up.
        os.mkfifo(self.folder / "slow.h")
        self.write("a.cu", '#define SLOW "slow.h"\n#include SLOW\n' + STRIDED)
        command = [PROGRAM, "--timeout=3", "--cuda-path=none", "a.cu"]
        screen, terminal = os.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        subprocess.run(command, cwd=self.folder, stderr=terminal, timeout=60)
        shown = os.read(screen, 1 << 16).decode()
        self.assertRegex(shown, r"analyzing a\.cu, \d s")
        self.assertIn("timed out", shown.rpartition("\r\033[K")[2])
        self.assertNotIn("analyzing", self.execute(*command, status=2))

    def test_a_closed_pipe_ends_it_quietly(self):
        self.write("a.cu", STRIDED)
        process = subprocess.Popen([PROGRAM, "report", "--cuda-path=none", "a.cu"], cwd=self.folder,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        process.stdout.close()
        self.assertEqual(process.communicate()[1], b"")
