"""The composition root: settings in, Flask app out. It is also the `prgate` command's entry point."""

import atexit
import gc
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flask import Flask

    from bot.settings import Settings


# The imports are inside the functions so that `prgate lint` does not pay for a server.
def create_app(settings: "Settings") -> "Flask":
    from flask import Flask

    from bot.health import health
    from bot.resources import Resources
    from bot.web.site import register
    from bot.webhooks.receiver import receiver

    resources = Resources.open(settings)
    app = Flask("prgate", static_folder=None, template_folder=None)
    app.extensions["prgate"] = resources
    app.register_blueprint(receiver(resources))
    app.register_blueprint(health(resources))
    register(app, resources)
    return app


def main() -> None:
    # Most of a command's time goes to imports, whose objects all live on. Collecting among them, on the way in or on
    # the way out, would add a tenth to it.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    from bot.cli.main import cli

    cli(prog_name="prgate", obj=create_app)
