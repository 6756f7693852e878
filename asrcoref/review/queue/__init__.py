"""Which sentences a reviewer should read first."""
