class SecretScanError(Exception):
    """A scan could not be finished. The message names the cause and holds none of the scanned text."""
