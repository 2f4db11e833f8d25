"""The sandbox's first process. It runs on the bare interpreter, so it imports only the standard library.

Its standard input is a Unix socket to the worker. It hands over what the worker needs to watch the sandbox from
outside, then runs one command after another and answers with each one's exit code.
"""

import ctypes
import json
import os
import resource
import select
import signal
import socket
import sys
import threading
from contextlib import suppress
from typing import Any

_PR_SET_DUMPABLE = 4
_KEYCTL = {"x86_64": 250, "aarch64": 219}
_KEYCTL_JOIN_SESSION_KEYRING = 1


def _confine(limits: dict[str, int]) -> None:
    for name, wanted in limits.items():
        kind = getattr(resource, name)
        hard = resource.getrlimit(kind)[1]
        value = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(kind, (value, value))
    # Should the machine run out of memory between two of the worker's polls, the kernel picks the suite.
    os.write(os.open("/proc/self/oom_score_adj", os.O_WRONLY), b"1000")
    os.nice(5)
    libc = ctypes.CDLL(None)
    # No namespace covers the session keyring, which would be the worker's, and shared between suites.
    if keyctl := _KEYCTL.get(os.uname().machine):
        libc.syscall(keyctl, _KEYCTL_JOIN_SESSION_KEYRING, None)
    # The suite has this process's user id, but may now neither trace it nor take its socket.
    libc.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    # The first process of a namespace gets no signal that it has no handler for.
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _end_with(worker: socket.socket) -> None:
    """`--die-with-parent` cannot signal across the change of user that a root worker makes."""
    hangup = select.poll()
    hangup.register(worker, select.POLLRDHUP)
    hangup.poll()
    os._exit(0)


def _run(command: dict[str, Any], streams: list[int]) -> int:
    child = os.posix_spawn(
        "/bin/sh",
        ["sh", "-c", command["script"]],
        command["env"],
        file_actions=[(os.POSIX_SPAWN_DUP2, stream, number) for number, stream in enumerate(streams)],
        setsid=True,
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
    )
    while (ended := os.wait())[0] != child:
        pass
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(-1, signal.SIGKILL)
        while True:
            os.wait()
    return os.waitstatus_to_exitcode(ended[1])


def main() -> None:
    if os.getpid() != 1:
        sys.exit("This runs only as the first process of a sandbox.")
    plan = json.loads(sys.argv[1])
    worker = socket.socket(fileno=0)
    _confine(plan["limits"])
    threading.Thread(target=_end_with, args=(worker,), daemon=True).start()
    handed = [os.open(path, os.O_RDONLY) for path in plan["open"]]
    if plan["proxy_port"]:
        handed.append(socket.create_server(("127.0.0.1", plan["proxy_port"]), backlog=512).detach())
    socket.send_fds(worker, [b"ready"], handed)
    for descriptor in handed:
        os.close(descriptor)
    while True:
        message, streams, _, _ = socket.recv_fds(worker, 1024 * 1024, 3)
        if not message:
            return
        for stream in streams:
            os.set_inheritable(stream, False)
        exit_code = _run(json.loads(message), streams)
        for stream in streams:
            os.close(stream)
        worker.send(str(exit_code).encode())


if __name__ == "__main__":
    main()
