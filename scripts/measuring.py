"""Timing whole processes, for the benchmarks. Linux only."""

import os
import subprocess
import sys
import time
from tempfile import TemporaryFile
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak memory of the largest process."""
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.megabytes:6.0f} MB"


def measure(*arguments: object, cores: int, python: str = sys.executable, repeats: int = 1) -> Cost:
    """Run Python with these arguments on this many cores. Of several repeats, the median one counts."""
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    command = ["taskset", "-c", allowed, python, *map(str, arguments)]
    costs = []
    for _ in range(repeats):
        with TemporaryFile() as output, TemporaryFile() as messages, TemporaryFile() as memory:
            started = time.perf_counter()
            # GNU time rather than wait4, whose figure would start from this process's own size.
            timed = ["/usr/bin/time", "-f", "%M", "-o", f"/proc/{os.getpid()}/fd/{memory.fileno()}", *command]
            status = subprocess.call(timed, stdout=output, stderr=messages)
            seconds = time.perf_counter() - started
            output.seek(0)
            messages.seek(0)
            if status:
                sys.exit(f"{' '.join(command)} failed:\n{messages.read().decode()[-2000:]}")
            costs.append(Cost(seconds, int(memory.read()) / 1024, output.read(10_000).decode(errors="replace")))
    return sorted(costs)[len(costs) // 2]
