"""Commands listed under their jobs, each with its whole summary. Only the one that is asked for is built."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import typer
from typer.core import TyperGroup

from asrcoref.cli.fields import with_fields

_OPTIONS: dict[str, Any] = {
    "add_completion": False,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
}


class CommandGroup(NamedTuple):
    help: str
    jobs: Mapping[str, Mapping[str, "Callable[..., None] | CommandGroup"]]

    @property
    def commands(self) -> dict[str, "Callable[..., None] | CommandGroup"]:
        return {name: command for own in self.jobs.values() for name, command in own.items()}


def application(
    group: CommandGroup, callback: Callable[..., None] = lambda: None, name: str | None = None
) -> typer.Typer:
    class Group(TyperGroup):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options)
            # Typer takes its guesses at a misspelt name from here.
            self.commands: Any = dict.fromkeys(group.commands)

        def get_command(self, ctx: Any, cmd_name: str) -> Any:
            if (command := group.commands.get(cmd_name)) is None:
                return None
            if isinstance(command, CommandGroup):
                return typer.main.get_command(application(command, name=cmd_name))
            (single := typer.Typer(**_OPTIONS)).command(cmd_name)(with_fields(command))
            return typer.main.get_command(single)

        def format_commands(self, ctx: Any, formatter: Any) -> None:
            width = max(map(len, group.commands))
            for job, commands in group.jobs.items():
                with formatter.section(job):
                    formatter.write_dl(
                        [(own.ljust(width), summary(command)) for own, command in commands.items()]
                    )

    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
    return typer.Typer(
        name=name,
        cls=Group,
        help=group.help,
        callback=callback,
        no_args_is_help=True,
        context_settings=settings,
        **_OPTIONS,
    )


def summary(command: Callable[..., None] | CommandGroup) -> str:
    """The first paragraph of its help."""
    text = command.help if isinstance(command, CommandGroup) else inspect.getdoc(command) or ""
    return " ".join(text.partition("\n\n")[0].split())
