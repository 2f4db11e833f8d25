"""Structured logs: one JSON object a line, or readable lines on a terminal."""

import logging
import sys

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

from rules.verdict import Mask

log: structlog.stdlib.BoundLogger = structlog.get_logger("prgate")


def configure_logs(level: str, mask: Mask) -> None:
    """Libraries' records take the same path as prgate's, so theirs are masked too."""

    def masking(_: WrappedLogger, __: str, record: EventDict) -> EventDict:
        if record["level"] not in ("debug", "info"):  # those hold ids only
            record.update({key: mask(record[key]) for key in ("event", "error", "exception") if record.get(key)})
        return record

    shared: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
    ]
    formatter = structlog.stdlib.ProcessorFormatter
    structlog.configure(
        processors=[structlog.stdlib.filter_by_level, *shared, formatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        cache_logger_on_first_use=True,
    )
    renderer = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    handler = logging.StreamHandler()
    handler.setFormatter(
        formatter(foreign_pre_chain=shared, processors=[formatter.remove_processors_meta, masking, renderer])
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("prgate").setLevel(level.upper())
    for name in ("dbos", "gunicorn.error"):
        logging.getLogger(name).handlers = [handler]
