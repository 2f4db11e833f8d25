"""`prgate doctor`"""

import click

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red", "skipped": None}


@click.command("doctor")
def command() -> None:
    """Check the App, its deliveries, the database, the sandbox and the scanners.

    Run it with the server's settings. The exit status is 1 if there is a fault.
    """
    from bot.cli.server_settings import read_settings
    from bot.doctor.checks import examine
    from bot.doctor.diagnosis import Level
    from bot.report.text import one_line
    from rules.wording import counted

    faults = 0
    for name, diagnosis in examine(read_settings()):
        level = click.style(f"{diagnosis.level:<8}", fg=_COLOURS[diagnosis.level], bold=True)
        click.echo(f"{level} {name:<14} {one_line(diagnosis.seen)}")
        if diagnosis.cure:
            click.echo(f"{'':<23} Cure: {one_line(diagnosis.cure)}")
        faults += diagnosis.level is Level.FAULT
    click.echo(f"\n{counted(faults, 'fault')}." if faults else "\nNo faults.")
    raise SystemExit(1 if faults else 0)
