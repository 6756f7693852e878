"""The one label that an entity has in the review page, the report and the sheet.

It is the entity's id, as the ledger and the corpus have it, so it depends on no order of reading and on no
edit. The id of an entity that a reviewer made has an ending that only keeps it unique in a file. No label
shows that ending.
"""

import re
from functools import lru_cache

_ENDING = re.compile(r"(n\d+x*)\.[a-z]{10}$")


@lru_cache(maxsize=1 << 16)
def entity_label(entity: str) -> str:
    """`e7` for `e7`, and `n88` for `n88.nkffphqtte`. No two entities of a document have the same."""
    return _ENDING.sub(r"\1", entity)
