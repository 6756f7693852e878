"""What programs read of a release: `CITATION.cff`, and the card's front matter for the Hugging Face hub."""

import re
from typing import Any

import yaml

from asrcoref.formats.corpora import datasets
from asrcoref.release.record import FORMATS, LICENCE, ReleaseRecord

# SPDX's ids of the licences that corpora use. The hub has the same ones in lower case.
_LICENCES = (
    "CC0-1.0 CC-BY-3.0 CC-BY-4.0 CC-BY-SA-3.0 CC-BY-SA-4.0 CC-BY-NC-3.0 CC-BY-NC-4.0 CC-BY-ND-4.0 "
    "CC-BY-NC-SA-3.0 CC-BY-NC-SA-4.0 CC-BY-NC-ND-3.0 CC-BY-NC-ND-4.0 MIT Apache-2.0"
).split()


def front_matter(record: ReleaseRecord) -> str:
    about = record.about
    fields: dict[str, Any] = {
        "pretty_name": f"{about.dataset(record.language)} {about.version}",
        "language": [record.language],
        "license": (_spdx(about.licence) or "other").lower(),
    }
    if fields["license"] == "other":
        fields |= {"license_name": "see-licence-file", "license_link": LICENCE}
    fields |= {
        "task_categories": ["token-classification"],
        "task_ids": ["coreference-resolution"],
        "tags": ["corefud", "speech", "asr"],
    }
    if exported := record.provenance.get(FORMATS, {}).get(datasets.FORMAT.name):
        # The hub allows no hyphen in a split's name.
        files = [
            {"split": re.sub(r"\W", "_", split), "path": path}
            for split, path in zip(record.splits(), exported["files"], strict=True)
        ]
        fields["configs"] = [{"config_name": "default", "data_files": files}]
    else:
        fields["viewer"] = False  # It cannot show CoNLL-U, and would take the ledger for the data.
    return f"---\n{_yaml(fields)}---\n\n"


def citation_file(record: ReleaseRecord) -> str:
    """In the Citation File Format, which demands an author."""
    about = record.about
    also = f" Please also cite: {about.citation}" * bool(about.citation)
    fields = {
        "cff-version": "1.2.0",
        "message": f"If you use this corpus, please cite it as below.{also}",
        "type": "dataset",
        "title": about.dataset(record.language),
        "version": about.version,
        "authors": [_author(name) for name in dict.fromkeys(about.authors)] or [{"name": "anonymous"}],
        "abstract": about.description,
        "license": _spdx(about.licence),
    }
    return _yaml({key: value for key, value in fields.items() if value})


def _author(name: str) -> dict[str, str]:
    family, _, given = map(str.strip, name.partition(","))
    return {"family-names": family, "given-names": given} if family and given else {"name": name.strip()}


def _spdx(licence: str) -> str | None:
    """Only where the text is one licence's name and no more, for anything else may state other terms."""
    written = re.sub(r"[\s_-]+", "-", licence.strip()).lower()
    return next((name for name in _LICENCES if written == name.lower()), None)


def _yaml(fields: dict[str, Any]) -> str:
    return yaml.safe_dump(fields, allow_unicode=True, sort_keys=False)
