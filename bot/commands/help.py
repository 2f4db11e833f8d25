"""`/gate help`"""

from bot.commands.command import Command
from bot.report.comments import help_reply

HELP = Command("help", lambda _: help_reply())
