"""The kinds of weakness that prgate knows by name. Scanners that find the same kind share its words."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    name: str
    """The finding's rule is `secops/` and this."""
    cwe: int | None
    message: str
    fix: str

    @property
    def family(self) -> int | None:
        """Scanners file one flaw under neighbouring CWEs; this is the same for them all."""
        return next((family[0] for family in _FAMILIES if self.cwe in family), self.cwe)


CREDENTIALS = 798
_FAMILIES = (
    (78, 77, 88),
    (95, 94, 96),
    (295, 297, 322),
    (327, 326, 328, 916),
    (CREDENTIALS, 259, 321, 522),
)

SQL_INJECTION = Kind(
    "sql-injection",
    89,
    "A value is built into the text of an SQL statement",
    "Write a placeholder in the statement and pass the value as a parameter. Pick table and column names from a list.",
)
SHELL_INJECTION = Kind(
    "shell-injection",
    78,
    "A shell runs a command that is not fixed text",
    "Run the program without a shell, and pass its arguments as a list.",
)
CODE_INJECTION = Kind(
    "code-injection",
    95,
    "Text that is not fixed is run as code",
    "Parse the text as data, such as JSON, or look the action up in a table.",
)
UNSAFE_DESERIALISATION = Kind(
    "unsafe-deserialisation",
    502,
    "This loader lets its input build any object, and so run code",
    "Use a format that holds only data, such as JSON, or the library's safe loader.",
)
TLS_UNVERIFIED = Kind(
    "tls-unverified",
    295,
    "The check of the peer's TLS certificate is turned off",
    "Leave the check on. For a private authority, add its certificate to those that are trusted.",
)
HOST_KEY_UNVERIFIED = Kind(
    "host-key-unverified",
    322,
    "Any SSH host key is accepted",
    "Check the key against a known-hosts file.",
)
OLD_PROTOCOL = Kind(
    "old-protocol",
    326,
    "A broken version of SSL or TLS is allowed",
    "Require TLS 1.2 or later.",
)
WEAK_CIPHER = Kind(
    "weak-cipher",
    327,
    "The cipher or its mode is broken",
    "Use AES-GCM or ChaCha20-Poly1305, with a fresh nonce for each message.",
)
WEAK_HASH = Kind(
    "weak-hash",
    328,
    "MD5 and SHA-1 are not safe for signatures or passwords",
    "Use SHA-256, and for passwords Argon2, scrypt or bcrypt.",
)
WEAK_KEY = Kind(
    "weak-key",
    326,
    "The key is short enough to break",
    "Use at least 2048 bits for RSA and DSA, and 256 for elliptic curves.",
)
UNESCAPED_HTML = Kind(
    "unescaped-html",
    79,
    "Text can reach a page without being escaped",
    "Turn on automatic escaping, and mark as safe only fixed text.",
)
UNSAFE_XML = Kind(
    "unsafe-xml",
    776,
    "This XML parser expands the entities that its input defines",
    "Parse XML from outside with `defusedxml`.",
)
UNSAFE_ARCHIVE = Kind(
    "unsafe-archive",
    22,
    "An archive's members can be written outside the target folder",
    'Pass `filter="data"`.',
)
UNSAFE_TEMPORARY_FILE = Kind(
    "unsafe-temporary-file",
    377,
    "Another process can take this temporary name before it is used",
    "Use `tempfile.mkstemp` or `tempfile.NamedTemporaryFile`.",
)
OPEN_PERMISSIONS = Kind(
    "open-permissions",
    732,
    "Other users may change or run this file",
    "Give access to the owner only, as with `0o600`.",
)
DEBUGGER_EXPOSED = Kind(
    "debugger-exposed",
    489,
    "Flask's debugger runs code for whoever can reach it",
    "Leave `debug` out, and run `flask --debug` while you develop.",
)
