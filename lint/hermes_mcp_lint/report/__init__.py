"""Output formats. They get masked text, and only have to keep it from being read as markup."""

from importlib import import_module

from .result import Result

FORMATS = ("text", "concise", "json", "github", "sarif", "gitlab", "junit")


def render(format_name: str, results: list[Result]) -> str:
    """Each format is the `render` function of the module of its name."""
    text: str = import_module(f"{__name__}.{format_name}").render(results)
    return text
