"""The store of results, tasks, and the executors that run them. It knows nothing of corpora."""
