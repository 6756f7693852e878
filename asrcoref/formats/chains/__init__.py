"""Chains of mentions for an index or a reader: one record a document, as JSON, a table or a page."""
