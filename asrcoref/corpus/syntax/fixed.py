"""The mark on a mention whose head a reviewer set, and which no tree may move."""

from dataclasses import replace

from asrcoref.core.document import Mention

# It stands in the mention's `other` field, which CorefUD keeps for such `name:value` items.
FIXED_HEAD = "head:fixed"


def has_fixed_head(mention: Mention) -> bool:
    return mention.head is not None and FIXED_HEAD in mention.fields.get("other", "").split(",")


def with_fixed_head(mention: Mention, is_fixed: bool) -> Mention:
    fields = dict(mention.fields)
    items = [item for item in fields.pop("other", "").split(",") if item not in ("", FIXED_HEAD)]
    if other := ",".join(items + [FIXED_HEAD] * is_fixed):
        fields["other"] = other
    return replace(mention, fields=fields)
