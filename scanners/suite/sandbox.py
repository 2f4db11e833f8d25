"""Runs commands under bubblewrap: no network, host files or variables, and within the operator's limits."""

import json
import os
import shlex
import signal
import socket
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rules.qa.run import Limit
from rules.verdict import digest
from scanners.suite import bubblewrap, toolchains
from scanners.suite.proxy import Proxy
from scanners.suite.runner import Command, Demand, Ending, RunnerError, watch
from scanners.suite.settings import MEGABYTE, SandboxSettings
from scanners.suite.usage import Usage, seen_through

_PROXY_PORT = 3128
_START_SECONDS = 30
_CA_VARIABLES = (
    "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO",
    "CARGO_HTTP_CAINFO",
)  # fmt: skip
_CURES = {
    "Unknown option": "Install bubblewrap 0.8 or later.",
    "find source path": "Correct that path in the sandbox's settings.",
}
_NAMESPACE_CURE = (
    "Let prgate create user namespaces: in Docker, run it as an ordinary user with `--security-opt` "
    "`seccomp=unconfined`, `apparmor=unconfined` and `systempaths=unconfined`; on Ubuntu 24.04, give bwrap an "
    "AppArmor profile with `userns`. See docs/sandbox.md, or set `qa.source: actions`."
)


@dataclass(frozen=True)
class Sandbox:
    settings: SandboxSettings

    @property
    def fingerprint(self) -> str:
        path = bubblewrap.search_path(self.settings)
        return digest("sandbox", toolchains.versions(path), dict(self.settings.setup_env))

    def problem(self) -> str | None:
        try:
            with ExitStack() as stack:
                probe = _Confined(self.settings, stack, hidden=(), network=True)
                ending = probe.run(Command("tar --version", _START_SECONDS), Demand(lambda: True))
        except RunnerError as error:
            return str(error)
        if ending.stopped:
            return f"The sandbox's limit on {ending.stopped} leaves no room for any suite. Raise it."
        return "The sandbox has no `tar`. Install it." if ending.exit_code else None

    @contextmanager
    def workspace(self, folder: Path, key: str, demand: Demand, *, network: bool) -> Iterator["_Confined"]:
        with ExitStack() as stack:
            yield _Confined(self.settings, stack, hidden=(folder,), network=network)


class _Confined:
    """One running sandbox. Its files are in memory, and go with it when `stack` closes."""

    def __init__(self, settings: SandboxSettings, stack: ExitStack, hidden: tuple[Path, ...], network: bool) -> None:
        self._settings = settings
        self._environment = _environment(settings, network)
        try:
            self._launcher, handed = _launch(settings, stack, hidden, network)
            self._proxy = (
                stack.enter_context(Proxy(socket.socket(fileno=os.dup(handed.pop())), settings)) if network else None
            )
        except (RunnerError, ValueError) as error:
            raise RunnerError(f"The sandbox cannot start. {error}") from None
        proc, segments, *folders = handed
        self._usage = Usage(proc, segments, folders)
        self.root = seen_through(folders[0])

    @property
    def network_fault(self) -> str | None:
        return self._proxy.fault if self._proxy else None

    def add_dependencies(self) -> None:
        """Only the set-up brings any into the sandbox."""

    def run(self, command: Command, demand: Demand) -> Ending:
        script = f"cd {shlex.quote(f'{bubblewrap.ROOT}/{command.directory}')} || exit\n{command.script}"
        message = json.dumps({"script": script, "env": self._environment | dict(command.env)}).encode()
        reading, writing = os.pipe()
        with os.fdopen(reading, "rb") as output:
            with os.fdopen(writing, "wb") as log, Path(os.devnull).open("rb") as nothing:
                streams = (command.stdin or nothing, command.stdout or log, log)
                if os.geteuid() == 0:  # or the suite could not open /dev/stdout
                    os.fchmod(writing, 0o622)
                socket.send_fds(self._launcher, [message], [stream.fileno() for stream in streams])
            ending = watch(self, output.fileno(), command.seconds, self._settings.output_mb, demand)
        refusals = self._proxy.refusals if self._proxy else ()
        return replace(ending, output=ending.output + "".join(f"\nprgate: {each}" for each in refusals).encode())

    def wait(self, seconds: float) -> int | None:
        self._launcher.settimeout(seconds)
        try:
            answer = self._launcher.recv(16)
        except (BlockingIOError, TimeoutError):
            return None
        if not answer:
            raise RunnerError("The sandbox was ended from outside. The server may be short of memory.")
        return int(answer)

    def exceeded(self) -> Limit | None:
        return self._usage.exceeded(self._settings)


def _launch(
    settings: SandboxSettings, stack: ExitStack, hidden: tuple[Path, ...], network: bool
) -> tuple[socket.socket, list[int]]:
    """The socket to the launcher, and the descriptors that it hands over."""
    plan = {
        "limits": {
            # Above the polled limit, so that a suite is stopped with a reason rather than by a failed fork.
            "RLIMIT_NPROC": 2 * settings.processes,
            "RLIMIT_FSIZE": settings.disk_mb * MEGABYTE,
            "RLIMIT_NOFILE": 8192,
            "RLIMIT_CORE": 0,
        },
        "open": ["/proc", "/proc/sysvipc/shm", *bubblewrap.WRITABLE],
        "proxy_port": _PROXY_PORT if network else None,
    }
    launcher = [
        toolchains.PYTHON,
        "-I",
        "-S",
        "-c",
        Path(__file__).with_name("launcher.py").read_text(),
        json.dumps(plan),
    ]
    with ExitStack() as passed:
        files = {path: _holding(text, passed) for path, text in bubblewrap.OWN_FILES.items()}
        line = bubblewrap.command_line(settings, hidden, files)
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        stack.enter_context(ours)
        # bubblewrap's own `--clearenv` would leave the worker's variables readable in /proc.
        process = subprocess.Popen(
            [*line, *launcher], env={}, pass_fds=list(files.values()), start_new_session=True,
            stdin=passed.enter_context(theirs).fileno(), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
        )  # fmt: skip
    stack.enter_context(process)
    stack.callback(_end, process, ours)
    ours.settimeout(_START_SECONDS)
    _, handed, _, _ = socket.recv_fds(ours, 16, 8)
    for descriptor in handed:
        stack.callback(os.close, descriptor)
    if not handed:
        said = process.communicate(timeout=_START_SECONDS)[1].decode(errors="replace").strip()
        cure = next((cure for sign, cure in _CURES.items() if sign in said), _NAMESPACE_CURE)
        raise RunnerError(f"bubblewrap said `{said[-300:]}`. {cure}")
    return ours, handed


def _holding(text: str, stack: ExitStack) -> int:
    reading, writing = os.pipe()
    stack.callback(os.close, reading)
    with os.fdopen(writing, "w") as pipe:
        pipe.write(text)
    return reading


def _end(process: subprocess.Popen[bytes], launcher: socket.socket) -> None:
    """The launcher dies with bubblewrap, and the kernel then ends all that is in its namespace."""
    if process.returncode is None:
        os.killpg(process.pid, signal.SIGKILL)
    launcher.settimeout(_START_SECONDS)
    with suppress(OSError):
        launcher.shutdown(socket.SHUT_WR)
        while launcher.recv(16):
            pass


def _environment(settings: SandboxSettings, network: bool) -> dict[str, str]:
    environment = {
        "PATH": os.pathsep.join(bubblewrap.search_path(settings)),
        "HOME": bubblewrap.HOME,
        "USER": "suite",
        "LANG": "C.UTF-8",
        "CI": "true",
    }
    if not network:
        return environment
    proxy = f"http://127.0.0.1:{_PROXY_PORT}"
    environment |= dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), proxy)
    environment["JAVA_TOOL_OPTIONS"] = "-Daether.connector.http.useSystemProperties=true " + " ".join(
        f"-D{scheme}.proxyHost=127.0.0.1 -D{scheme}.proxyPort={_PROXY_PORT}" for scheme in ("http", "https")
    )
    if settings.ca_bundle:
        environment |= dict.fromkeys(_CA_VARIABLES, bubblewrap.CA_BUNDLE)
    return environment | dict(settings.setup_env)
