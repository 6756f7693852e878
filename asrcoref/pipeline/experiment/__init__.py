"""Train each architecture on each training set, and score them all on each test set."""
