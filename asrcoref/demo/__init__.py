"""A short French interview, and every stage run on it. CREDITS.md says where its files come from."""
