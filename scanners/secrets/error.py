"""Apart from the scanner, so that a command can catch it without loading the rules."""


class SecretScanError(Exception):
    """A scan could not be finished. The message names the cause and holds none of the scanned text."""
