"""The composition root, and the `prgate` command's entry point."""


def main() -> None:
    from bot.cli.main import cli

    cli(prog_name="prgate")
