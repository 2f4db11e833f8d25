import platform
import subprocess
import sys

import pytest

LARGE_JOB = """
import sys
from bot.allocator import return_freed_memory

def resident():
    return int(open("/proc/self/status").read().split("RssAnon:")[1].split()[0]) // 1024

bytearray(30 * 2**20)
if sys.argv[1] == "set":
    return_freed_memory()
before = resident()
blocks = [bytearray(2**20) for _ in range(40)]
del blocks
print(resident() - before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="glibc is missing")
def test_what_a_large_job_freed_goes_back_to_the_system():
    unset, as_set = (int(subprocess.check_output([sys.executable, "-c", LARGE_JOB, each])) for each in ("unset", "set"))
    assert as_set < 5 < unset
