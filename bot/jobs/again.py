"""How a job says that it is too early."""


class TooEarlyError(Exception):
    """GitHub's answers disagree with each other, or lag behind a delivery. They settle within seconds."""


def pause(attempt: int, first_seconds: float) -> float:
    """Doubles with each attempt, up to 256 times the first."""
    return first_seconds * float(2 ** min(attempt, 8))
