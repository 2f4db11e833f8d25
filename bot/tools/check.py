"""The `check` tool: `prgate check`, for agents that have no shell."""

from collections.abc import Collection
from pathlib import Path

from bot.cli.exit_status import ExitStatus
from bot.gates import local
from bot.report.result import result_json
from bot.report.terminal import standing_text
from bot.tools.answer import Answer, CannotRunError, answering
from rules.verdict import Gate


@answering
def check(folder: Path, base: str | None, gates: Collection[Gate], title: str | None, body: str) -> Answer:
    try:
        standing = local.check(folder, base, gates or tuple(Gate), title, body)
    except local.NoChangeError as error:
        raise CannotRunError(str(error)) from None
    exit_status = ExitStatus.of(standing.next_action, signoff_open=bool(standing.open_signoffs))
    return Answer(standing_text(standing), exit_status, result_json(standing, with_log=True))
