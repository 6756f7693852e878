"""Documents to and from the sentences of the `conllu` package."""

import io
import logging
from collections.abc import Iterable

from conllu import SentenceList, Token, TokenList
from conllu.exceptions import ParseException
from conllu.models import Metadata
from conllu.parser import DEFAULT_FIELD_PARSERS, DEFAULT_FIELDS

from asrcoref.core.annotation import BareDocument
from asrcoref.core.conllu.reading import D, parse_lines, without_faults
from asrcoref.core.conllu.writing import CorefudWriter
from asrcoref.core.errors import ArgumentError, AsrcorefError

log = logging.getLogger(__name__)

_NAME = "<sentences>"


def to_token_lists(document: BareDocument) -> SentenceList:
    """Lines are cut here: the package's own parser cuts at two spaces, and a value at its second `=`."""
    CorefudWriter(text := io.StringIO()).write(document)
    blocks = [block.split("\n") for block in text.getvalue().split("\n\n") if block]
    try:
        sentences = SentenceList(map(_token_list, blocks))
    except ParseException as error:
        raise AsrcorefError(
            f"conllu cannot hold {document.id} ({error}). `validate` lists its faults."
        ) from None
    if lossy := [
        own
        for own, block in zip(sentences, blocks, strict=True)
        if _bare(own.serialize().split("\n")) != _bare(block)
    ]:
        log.warning(
            "conllu keeps one comment or MISC item of each name, so %d sentences lose some. The first is %s.",
            len(lossy),
            lossy[0].metadata.get("sent_id"),
        )
    return sentences


def _token_list(lines: list[str]) -> TokenList:
    comments = (line[1:].partition("=") for line in lines if line.startswith("#"))
    metadata = Metadata({key.strip(): value.strip() if sign else None for key, sign, value in comments})
    return TokenList([_token(line.split("\t")) for line in lines if not line.startswith("#")], metadata)


def _token(cells: list[str]) -> Token:
    token = Token()
    for index, name in enumerate(DEFAULT_FIELDS[:-1]):
        token[name] = parse(cells, index) if (parse := DEFAULT_FIELD_PARSERS.get(name)) else cells[index]
    items = (item.partition("=") for item in cells[-1].split("|"))
    token["misc"] = None if cells[-1] == "_" else {name: value for name, _, value in items}
    return token


def _bare(lines: Iterable[str]) -> list[str]:
    """Without the spacing and the signs in which two spellings of one line may differ."""
    return [line.translate({ord(" "): None, ord("="): None}) for line in lines if line]


def from_token_lists(sentences: TokenList | Iterable[TokenList], kind: type[D]) -> D:
    given = (
        list(sentences)
        if isinstance(sentences, Iterable) and not isinstance(sentences, TokenList | str)
        else [sentences]
    )
    if strays := [own for own in given if not isinstance(own, TokenList)]:
        raise ArgumentError.expected("the sentences that `conllu.parse` gives", strays[0])
    lines = enumerate("".join(own.serialize() for own in given).split("\n"), 1)
    documents = list(without_faults(parse_lines(lines, _NAME, kind), _NAME))
    if len(documents) != 1:
        raise ArgumentError(f"expected the sentences of one document, and got those of {len(documents)}.")
    return documents[0]
