"""Whole corpora: strict CorefUD, links between entities, splits and statistics."""
