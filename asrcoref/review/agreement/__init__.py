"""Several reviewers' corrections of one document: where they differ, and how far they agree."""
