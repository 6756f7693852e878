"""The review page: its server, and what it is told of a document."""
