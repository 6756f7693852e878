"""Which sentences a reviewer should read first, and the state of a document under review."""
