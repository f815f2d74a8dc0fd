"""Gathers the subcommands. Each imports the library only when it runs, so help is instant."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from gaintree.cli.edit import edit
from gaintree.cli.evaluate import evaluate
from gaintree.cli.export import export
from gaintree.cli.fit import fit
from gaintree.cli.gains import gains
from gaintree.cli.options import with_prune_rewritten
from gaintree.cli.predict import predict
from gaintree.cli.refit import refit
from gaintree.cli.segments import segments
from gaintree.cli.sizes import sizes
from gaintree.cli.studio import studio
from gaintree.errors import GaintreeError
from gaintree.options import GROUPS


class GroupedCommand(TyperCommand):
    """A subcommand whose help lists its flags under the headings of their groups.

    The help is plain text. Typer's own panels would nearly double the time that it takes to appear.
    """

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[Any]] = {each: [] for each in ("Arguments", "Options", *GROUPS)}
        for parameter in self.get_params(ctx):
            ungrouped = "Arguments" if parameter.param_type_name == "argument" else "Options"
            heading = getattr(parameter, "rich_help_panel", None) or ungrouped
            if record := parameter.get_help_record(ctx):
                sections[heading].append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


class OrderedCommand(GroupedCommand):
    """A subcommand that records the order in which its flags were given, which typer forgets."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args([*args])
        ctx.meta["order"] = [each.name for each in given]
        return super().parse_args(ctx, args)


app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for subcommand in (fit, gains, predict, evaluate, sizes, segments, export, refit):
    app.command(cls=GroupedCommand)(subcommand)
app.command(cls=OrderedCommand)(edit)
app.command(cls=GroupedCommand)(studio)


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
    """Parses a command line and runs its subcommand. A usage error raises a GaintreeError.

    Typer's own `main` is not used, since it boxes errors and expands `*` on Windows.
    """
    command = typer.main.get_command(app)
    try:
        with command.make_context(
            "gaintree", with_prune_rewritten(arguments) or ["--help"]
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
