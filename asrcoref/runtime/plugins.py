"""Installed packages that add a stage or a format."""

from functools import cache

from asrcoref.core.errors import AsrcorefError, first_line

GROUP = "asrcoref.plugins"


@cache
def load_plugins() -> None:
    """Import each module that an entry point names. It registers what it adds as it is imported."""
    from importlib.metadata import entry_points

    for point in entry_points(group=GROUP):
        try:
            point.load()
        except Exception as error:
            raise AsrcorefError(
                f"the plug-in '{point.name}' did not load ({first_line(error)}). Mend it, or uninstall it."
            ) from error
