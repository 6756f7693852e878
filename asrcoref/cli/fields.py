"""A command's options, made from the fields of a settings model: their types, defaults, limits and help."""

from collections.abc import Callable, Collection, Mapping
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, get_args

import typer

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

    from asrcoref.files.settings import Section


class FromOptions(NamedTuple):
    """It marks a parameter that takes settings. Each field is an option, or an argument if it is required."""

    model: Callable[[], "type[Section]"]
    without: Collection[str] = ()
    renamed: Mapping[str, str] = {}

    def name_of(self, field: str) -> str:
        return self.renamed.get(field, field)

    def fields(self) -> dict[str, "FieldInfo"]:
        return {name: field for name, field in self.model().model_fields.items() if name not in self.without}

    def settings(self, given: Mapping[str, Any]) -> "Section":
        from asrcoref.files.settings import check_options

        own = {field: given.get(self.name_of(field)) for field in self.fields()}
        return check_options(self.model(), own, lambda field: _flag(self.name_of(field)))


def with_fields(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer needs it, with a parameter for each field. Two models may share an option."""
    parameters = {"context": Parameter("context", Parameter.KEYWORD_ONLY, annotation=typer.Context)}
    marks = {}
    for name, parameter in (own := signature(command).parameters).items():
        match get_args(parameter.annotation):
            case (_, FromOptions() as mark):
                marks[name] = mark
                for key, field in mark.fields().items():
                    parameters[mark.name_of(key)] = _parameter(mark.name_of(key), field)
            case _:
                parameters[name] = parameter.replace(kind=Parameter.KEYWORD_ONLY)

    @wraps(command)
    def run(context: Any, **values: Any) -> None:
        # A model may ask which fields were set, so a default is not passed on.
        given = {
            name: values[name] for name in values if context.get_parameter_source(name).name != "DEFAULT"
        }
        command(**{name: marks[name].settings(given) if name in marks else values[name] for name in own})

    run.__annotations__ = {name: parameter.annotation for name, parameter in parameters.items()}
    vars(run)["__signature__"] = Signature(list(parameters.values()))
    return run


def _parameter(name: str, field: "FieldInfo") -> Parameter:
    kind: Any = field.annotation
    if field.is_required():
        argument = typer.Argument(help=field.description)
        return Parameter(name, Parameter.KEYWORD_ONLY, annotation=Annotated[kind, argument])
    low, high = (
        next((getattr(m, end) for m in field.metadata if hasattr(m, end)), None) for end in ("ge", "le")
    )
    # What is off by default needs no flag that turns it off.
    flags = [_flag(name)] if field.default is False else []
    option = typer.Option(*flags, help=field.description, min=low, max=high)
    return Parameter(name, Parameter.KEYWORD_ONLY, default=field.default, annotation=Annotated[kind, option])


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
