"""The report: a run's totals, and each document beside its human transcript."""
