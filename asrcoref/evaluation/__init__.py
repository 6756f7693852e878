"""Score a resolver's response against the key, compare systems, and explain their errors.

`inputs` pairs the documents, `spans` numbers their words, `matching` pairs the mentions and `metrics`
counts. The counts of each document are kept (`scores`), which is what `significance` resamples.
"""
