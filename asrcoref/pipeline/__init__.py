"""Stages over files: pairing documents with transcripts, and running a stage on a whole corpus."""
