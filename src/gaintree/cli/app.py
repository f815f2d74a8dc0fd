"""Gathers the subcommands. Each imports the library only when it runs, so help is instant."""

from collections.abc import Sequence
from typing import Annotated

import typer

from gaintree.cli.edit import InOrder, edit
from gaintree.cli.evaluate import evaluate
from gaintree.cli.export import export
from gaintree.cli.fit import fit
from gaintree.cli.gains import gains
from gaintree.cli.options import with_prune_spelled_out
from gaintree.cli.predict import predict
from gaintree.cli.refit import refit
from gaintree.cli.segments import segments
from gaintree.cli.sizes import sizes
from gaintree.cli.studio import studio
from gaintree.errors import GaintreeError

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for subcommand in (fit, gains, predict, evaluate, sizes, segments, export, refit):
    app.command()(subcommand)
app.command(cls=InOrder)(edit)
app.command()(studio)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"gaintree {version('gaintree')}")
        raise typer.Exit


@app.callback()
def gaintree(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Learn one decision tree that a person can read. Start with: gaintree fit table.csv"""


def invoke(arguments: Sequence[str]) -> None:
    """Typer's own `main` is passed over, since it boxes errors and expands `*` on Windows."""
    command = typer.main.get_command(app)
    try:
        with command.make_context(
            "gaintree", with_prune_spelled_out(arguments) or ["--help"]
        ) as context:
            command.invoke(context)
    except typer.Exit:
        pass
    except typer.TyperException as error:
        failed = getattr(error, "ctx", None)
        message = " ".join(error.format_message().split())
        raise GaintreeError(
            f"{message}\nSee '{failed.command_path if failed else 'gaintree'} --help'."
        ) from error
