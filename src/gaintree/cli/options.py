"""Makes a subcommand's flags from the table of options, and has the arguments that many share."""

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Annotated, Any, TypeAlias

from typer import Argument, Option

from gaintree.options import OPTIONS, OptionSpec
from gaintree.options.flags import Flag

Subcommand: TypeAlias = Callable[..., None]

Data = Annotated[
    str,
    Argument(
        metavar="DATA",
        help="A table: CSV, a workbook, Parquet, JSON, ARFF, SPSS, Stata, SAS, SQLite or DuckDB; "
        "- is standard input.",
    ),
]
ModelPath = Annotated[str, Argument(metavar="MODEL", help="A model saved by fit -o.")]
Output = Annotated[
    str | None,
    Option("--output", "-o", metavar="FILE", help="Write here, and not to standard output."),
]

# Two options read differently once the tree is learned, and its target and classes are fixed.
NEW_TARGET = replace(OPTIONS["target"], help="The new rows' target, if it has another name.")
ONE_POSITIVE = replace(
    OPTIONS["positive"],
    flag=Flag("CLASS"),
    help="The class whose rate matters; of two, by default 1, True or yes, or the rarer.",
)

# `--prune` is a switch that may also take a word. Typer cannot declare that, so `--prune pre` is
# rewritten as this hidden flag.
PRUNE_WHEN = "--prune-when"


def with_prune_rewritten(arguments: Sequence[str]) -> list[str]:
    """The command line, with the hidden flag in place of a `--prune` that has pre or post."""
    words = [
        word
        for each in arguments
        for word in (each.split("=") if each in ("--prune=pre", "--prune=post") else [each])
    ]
    return [
        PRUNE_WHEN if word == "--prune" and following in ("pre", "post") else word
        for word, following in zip_longest(words, words[1:])
    ]


def flag_name(option: str) -> str:
    return "--" + option.replace("_", "-")


def with_flags(*options: str | OptionSpec) -> Callable[[Subcommand], Subcommand]:
    """Gives a subcommand a flag for each of these options. A spec overrides one of the same name.

    The subcommand's parameter `options` gets the parsed values of the flags that were given, as
    keyword arguments for the library.
    """
    listed = [OPTIONS[each] if isinstance(each, str) else each for each in options]
    specs = {spec.name: spec for spec in listed}
    flags = [_parameter(name, spec.flag.type, _typer_option(spec)) for name, spec in specs.items()]
    if "prune" in specs:
        flags.append(_parameter("prune_when", str, Option(PRUNE_WHEN, hidden=True)))

    def decorate(subcommand: Subcommand) -> Subcommand:
        @functools.wraps(subcommand)
        def run(prune_when: str | None = None, **values: Any) -> None:
            if prune_when:
                values["prune"] = prune_when
            parsed = {name: _parsed(spec.flag, values.pop(name)) for name, spec in specs.items()}
            given = {name: value for name, value in parsed.items() if value not in (None, [], {})}
            subcommand(**values, options=given)

        # Typer finds a subcommand's flags in its signature and its annotations.
        own = inspect.signature(subcommand).parameters.values()
        parameters = [each for each in own if each.name != "options"] + flags
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


def _typer_option(spec: OptionSpec) -> Any:
    flag, spelling = spec.flag, flag_name(spec.name)
    if flag.type is bool:
        spelling += "/" + (flag.opposite or flag_name(f"no_{spec.name}"))
    return Option(
        *filter(None, [spelling, flag.short]),
        metavar=flag.metavar,
        help=spec.help,
        show_default=False,
        rich_help_panel=spec.group,
    )


def _parameter(name: str, kind: Any, option: Any) -> inspect.Parameter:
    """The parameter that declares a flag to typer. Its value is None if the flag is not given."""
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _parsed(flag: Flag, value: Any) -> Any:
    return value if value is None or flag.parse is None else flag.parse(value)
