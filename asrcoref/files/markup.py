"""A table as plain text, for a terminal, in Markdown or in LaTeX. Every cell's text stays text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from rich.cells import cell_len

from asrcoref.core.errors import AsrcorefError, printable

Style = Literal["text", "ansi", "markdown", "latex"]

# Green, yellow and red, pale enough for black figures.
_GRADIENT = ((0x8F, 0xD1, 0x9E), (0xFF, 0xEB, 0x9C), (0xF4, 0x97, 0x8E))
# Markdown has no colours, and sites strip them from its HTML.
_SQUARES = "🟩🟨🟥"
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "³": r"\textsuperscript{3}"},
    # At the start of a row, these would be read as an option of the line break before it.
    **{"[": "{[}", "*": "{*}"},
}


class Figure(NamedTuple):
    text: str
    is_bold: bool = False
    is_underlined: bool = False


class Cell(NamedTuple):
    """Its figures are set apart by slashes. `heat` runs from 0, green, to 1, red."""

    figures: Sequence[Figure]
    heat: float | None = None


class RowGroup(NamedTuple):
    title: str
    rows: Sequence[Sequence[str | Cell]]


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    sections: Sequence[RowGroup]
    names: int = 1
    """How many columns, from the first, hold names, which are set to the left."""

    def render(self, style: Style) -> str:
        if style not in get_args(Style):
            raise AsrcorefError(f"'{style}' is not a style. Choose from {', '.join(get_args(Style))}.")
        if style in ("text", "ansi"):
            return _text(self, is_coloured=style == "ansi")
        return _markdown(self) if style == "markdown" else _latex(self)


def colour(heat: float) -> str:
    """As six hexadecimal digits."""
    low, high, share = (*_GRADIENT[:2], 2 * heat) if heat < 0.5 else (*_GRADIENT[1:], 2 * heat - 1)
    return "".join(f"{round(a + (b - a) * share):02X}" for a, b in zip(low, high, strict=True))


def markdown_escaped(text: str) -> str:
    # An underscore inside a word is no emphasis, and ids are full of them.
    return re.sub(r"([\\|<*\[`&~$]|\b_|_\b)", r"\\\1", text)


def plain_table(rows: Sequence[Sequence[str]], style: Style, names: int = 1) -> str:
    """The first row is the header."""
    return Table(rows[0], [RowGroup("", rows[1:])], names).render(style)


def ansi(text: str, style: str) -> str:
    """`style` is in Rich's words, such as `bold red`."""
    from rich.style import Style as RichStyle

    return RichStyle.parse(style).render(text)


def _cells(row: Sequence[str | Cell]) -> list[Cell]:
    return [Cell([Figure(printable(cell))]) if isinstance(cell, str) else cell for cell in row]


def _text(table: Table, *, is_coloured: bool) -> str:
    def width(cell: Cell) -> int:
        return cell_len("/".join(figure.text for figure in cell.figures))

    def written(cell: Cell) -> str:
        if not is_coloured:
            return "/".join(figure.text for figure in cell.figures)
        return "/".join(
            ansi(text, "bold " * is_bold + "underline" * is_underlined)
            for text, is_bold, is_underlined in cell.figures
        )

    rows = [table.header, *(row for section in table.sections for row in section.rows)]
    widths = [max(map(width, column)) for column in zip(*map(_cells, rows), strict=True)]

    def line(row: Sequence[str | Cell]) -> str:
        texts = []
        for column, cell in enumerate(_cells(row)):
            padding = " " * (widths[column] - width(cell))
            text = written(cell) + padding if column < table.names else padding + written(cell)
            is_hot = is_coloured and cell.heat is not None
            texts.append(ansi(text, f"black on #{colour(cell.heat or 0)}") if is_hot else text)
        return "  ".join(texts).rstrip()

    lines = [line(table.header)]
    for title, own in table.sections:
        lines += [printable(title)] * bool(title) + list(map(line, own))
    return "\n".join(lines)


def _markdown(table: Table) -> str:
    def figure(text: str, is_bold: bool = False, is_underlined: bool = False) -> str:
        text = markdown_escaped(text)
        text = f"**{text}**" if is_bold else text
        return f"<ins>{text}</ins>" if is_underlined else text

    def line(row: Sequence[str | Cell]) -> str:
        texts = (
            "/".join(figure(*own) for own in figures)
            + ("" if heat is None else f" {_SQUARES[min(2, int(3 * heat))]}")
            for figures, heat in _cells(row)
        )
        return f"| {' | '.join(texts)} |"

    columns = len(table.header)
    lines = [line(table.header), f"|{':--|' * table.names}{'--:|' * (columns - table.names)}"]
    for title, rows in table.sections:
        heading: list[str | Cell] = [Cell([Figure(printable(title), is_bold=True)]), *[""] * (columns - 1)]
        lines += [line(heading)] * bool(title) + list(map(line, rows))
    return "\n".join(lines)


def _latex(table: Table) -> str:
    def figure(text: str, is_bold: bool = False, is_underlined: bool = False) -> str:
        text = text.translate(str.maketrans(_LATEX))
        text = rf"\textbf{{{text}}}" if is_bold else text
        return rf"\underline{{{text}}}" if is_underlined else text

    def line(row: Sequence[str | Cell]) -> str:
        texts = (
            ("" if heat is None else rf"\cellcolor[HTML]{{{colour(heat)}}}")
            + "/".join(figure(*own) for own in figures)
            for figures, heat in _cells(row)
        )
        return " & ".join(texts) + r" \\"

    columns, body = len(table.header), []
    for title, rows in table.sections:
        heading = rf"\multicolumn{{{columns}}}{{c}}{{{figure(printable(title))}}} \\"
        body += [r"\midrule", *[heading, r"\midrule"] * bool(title), *map(line, rows)]
    is_coloured = any(cell.heat is not None for s in table.sections for row in s.rows for cell in _cells(row))
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}" + r" and \usepackage[table]{xcolor}" * is_coloured,
            rf"\begin{{tabular}}{{{'l' * table.names}{'r' * (columns - table.names)}}}",
            r"\toprule",
            line(table.header),
            *body,
            r"\bottomrule",
            r"\end{tabular}",
        ]
    )
