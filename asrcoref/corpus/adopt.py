"""The stage `adopt`: bring in a document of a ready split or a human subset, which needs no projection."""

from dataclasses import replace

from asrcoref.core.document import Document
from asrcoref.core.stage import Made, Stage
from asrcoref.corpus.links import without_dangling_links
from asrcoref.corpus.status import HUMAN, TRANSCRIPT_KEY, is_gold, with_status
from asrcoref.corpus.strict import Conventions, standardise


def _adopt(ready: Document, alike: Conventions, gold: bool = False, is_human: bool = False) -> Made:
    adopted, removed = without_dangling_links(alike.apply(standardise(ready)))
    if is_human:
        first, *rest = adopted.sentences
        adopted = replace(adopted, sentences=(first.with_comment(TRANSCRIPT_KEY, HUMAN), *rest))
    return {"document": with_status(adopted, gold or is_gold(adopted)), "removed_links": removed}


ADOPT = Stage("adopt", "2", _adopt, gives=("document",))
