"""The operator's settings, for the commands that need them."""

from pydantic import ValidationError

from bot.cli.exit_status import WrongUsageError
from bot.settings import Settings


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        lines = (
            (f"PRGATE_{'_'.join(map(str, each['loc'][:2])).upper()}: " if each["loc"] else "")
            + each["msg"].removeprefix("Value error, ")
            for each in error.errors()
        )
        raise WrongUsageError("\n".join(("The settings are wrong.", *lines))) from None
