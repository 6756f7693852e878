"""Chains for an index or a reader: how a document becomes them, and the files that they are written to."""
