"""`/gate status`"""

from bot.commands.command import Command
from bot.report.comments import status_reply

STATUS = Command("status", "Says where the pull request stands", lambda request: status_reply(request.review))
