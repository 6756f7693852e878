"""Whole-file writes, tables, settings files, XML and markup. Nothing here knows of corpora."""
