"""Find a document in a recording's transcript, and pair their words.

Both texts are reduced to *keys*, the smallest spoken units. Long equal runs of keys anchor the
document (`anchors`); only the short gaps between them are weighed word by word (`gaps`), so time
grows linearly. `words` turns the paired keys back into words.
"""
