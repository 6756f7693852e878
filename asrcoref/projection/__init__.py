"""Move mentions onto the aligned transcript, by one of two policies, and account for each."""
