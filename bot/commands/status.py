"""`/gate status`"""

from bot.commands.command import Command
from bot.report.comments import status_reply

STATUS = Command("status", lambda request: status_reply(request.review))
