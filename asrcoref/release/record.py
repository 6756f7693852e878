"""What a release says about itself in `release.json`, and the names of its files."""

import re
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError

from asrcoref.core.errors import AsrcorefError
from asrcoref.corpus.splits import HUMAN_SUFFIX, USUAL_SPLITS
from asrcoref.corpus.statistics import Statistics
from asrcoref.files.records import read_versioned
from asrcoref.files.settings import Section
from asrcoref.release.findings import Findings

FORMAT_VERSION = 3
"""Version 1 has no authors, no removed links and no CITATION.cff.
Version 2 counts no unannotated words, added mentions or corrected words, names no model of a
predicted document, and shares recordings with no setting.
"""
RECORD, CHECKSUMS, CARD, LICENCE, LEDGER = (
    "release.json",
    "SHA256SUMS",
    "README.md",
    "LICENSE.txt",
    "ledger.tsv",
)
CITATION = "CITATION.cff"
AGREEMENT = "agreement"
"""The key of the provenance that has the reviewers' agreement."""
NOT_IN_WER = "human_words_left_out_of_wer"
LANGUAGE_CODE = "^[a-z]{2,3}$"
FORMATS = "formats"
"""In the provenance: the files of each further format, and what it could not hold."""
PREDICTED = "predicted"
"""The split, and the origin, of documents that a resolver annotated."""

# CorefUD's languages, and a few of their neighbours. Another goes by its code, or by `language_name`.
_LANGUAGES = dict(
    pair.split(":")
    for pair in "ar:Arabic ca:Catalan cs:Czech de:German en:English es:Spanish fr:French he:Hebrew hi:Hindi "
    "hu:Hungarian it:Italian ja:Japanese ko:Korean lt:Lithuanian nl:Dutch no:Norwegian pl:Polish "
    "pt:Portuguese ru:Russian sv:Swedish tr:Turkish zh:Chinese".split()
)


class ReleaseError(AsrcorefError):
    """Data that may not be released as it is, or under this version."""


class VersionTakenError(ReleaseError):
    """The version exists, with another corpus or on other terms."""


class About(Section):
    name: str = Field(pattern="^[A-Za-z0-9]{1,60}$")
    version: str = Field(pattern="^[A-Za-z0-9][A-Za-z0-9._+-]{0,39}$")
    licence: str = ""
    authors: list[str] = Field(default_factory=list)
    citation: str = ""
    description: str = ""
    language_name: str | None = Field(None, pattern="^[A-Za-z_]{1,40}$")

    def dataset(self, language: str) -> str:
        return f"CorefUD_{self.language_name or _LANGUAGES.get(language, language)}-{self.name}"

    def title(self, language: str) -> str:
        return f"{self.dataset(language)}-{self.version}"


def describe_release(language: str, **options: Any) -> About:
    """From a command's options."""
    if not re.fullmatch(LANGUAGE_CODE, language):
        raise AsrcorefError(f"--language: '{language}' is not a code such as fr or en.")
    try:
        return About(**options)
    except ValidationError as error:
        fault = error.errors()[0]
        rule = "letters and digits" + ", dots and hyphens" * (fault["loc"][0] == "version")
        raise AsrcorefError(
            f"--{fault['loc'][0]}: '{fault['input']}' cannot be in a file's name. Use {rule}."
        ) from None


def archive_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.zip")


class DocumentRecord(BaseModel):
    id: str
    split: str = Field(pattern=r"^\w[\w.-]*$")
    origin: str
    """`projected`, `predicted`, `ready` or `human`."""
    recording: str | None = None
    gold: bool
    statistics: Statistics
    unannotated_words: int | None = None
    fates: dict[str, int] = {}
    added_mentions: int = 0
    """Those that the ledger has no row for, as when a reviewer added them."""
    word_errors: tuple[int, int] | None = None
    """The errors, and the words of the human transcript."""
    normalised_word_errors: tuple[int, int] | None = None
    corrected_words: tuple[int, int] | None = None
    """The errors that reviewers corrected, and the words that they left."""
    recogniser: str | None = None
    resolver: dict[str, str | None] | None = None
    """For a predicted document, the model's `name`, `sha256` and `licence`."""
    corrections: int = 0
    stale_corrections: int = 0
    removed_links: list[str] = []
    """Those whose antecedent had no mention. The ledger has those that projection removed."""
    inputs: dict[str, Any] = {}

    @classmethod
    def of(cls, found: Findings, **more: Any) -> Self:
        return cls(**found.model_dump(include=set(cls.model_fields)), **more)


class ReleaseRecord(BaseModel):
    format_version: int = FORMAT_VERSION
    about: About
    language: str = Field(pattern=LANGUAGE_CODE)
    provenance: dict[str, Any]
    documents: list[DocumentRecord]
    left_out: dict[str, str] = {}
    """Why each document of the source is not here."""
    allow_shared_recordings: bool = False

    def splits(self) -> dict[str, list[DocumentRecord]]:
        """Train, dev and test come first, and a human subset follows its split."""

        def order(split: str) -> tuple[int, str]:
            base = split.removesuffix(HUMAN_SUFFIX)
            return USUAL_SPLITS.index(base) if base in USUAL_SPLITS else len(USUAL_SPLITS), split

        names = sorted({document.split for document in self.documents}, key=order)
        return {name: [document for document in self.documents if document.split == name] for name in names}

    def file_name(self, split: str) -> str:
        return f"{self.language}_{self.about.name.lower()}-corefud-{split}.conllu"

    def file_stem(self, split: str) -> str:
        """Of its files in other formats."""
        return f"{self.language}_{self.about.name.lower()}-{split}"

    def shared_recordings(self) -> dict[str, list[str]]:
        """Those with documents in two splits, whose speakers and topics then leak from one to the other."""
        splits: dict[str, set[str]] = {}
        for document in self.documents:
            if document.recording and document.origin != "human":
                splits.setdefault(document.recording, set()).add(document.split)
        return {recording: sorted(names) for recording, names in splits.items() if len(names) > 1}


def read_record(path: Path) -> ReleaseRecord:
    return read_versioned(path, ReleaseRecord, FORMAT_VERSION, "Get the release again")
