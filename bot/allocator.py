"""Makes a long-lived process give back the memory that a large job freed."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_INITIAL_BYTES = 128 * 1024


def return_freed_memory() -> None:
    """glibc raises both thresholds when a large block is freed, and then hoards megabytes for each thread.

    Setting them, here to their first values, ends that; see mallopt(3).
    """
    if platform.libc_ver()[0] == "glibc":
        for threshold in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(threshold, _INITIAL_BYTES)
