"""A replayable patch: the corrections file, and the edits that it records."""
