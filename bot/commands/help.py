"""`/gate help`"""

from bot.commands.command import Command
from bot.report.comments import help_reply

HELP = Command("help", "Shows this list", lambda request: help_reply(request.commands))
