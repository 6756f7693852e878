"""Find a document in a recording's transcript, and pair their words.

Both texts are reduced to *keys*, the smallest spoken units (`keys`). Long equal runs of keys anchor the
document (`anchors`). Only the gaps between them are weighed key by key (`pairing`), one speaker at a time
(`turns`), so time grows linearly. `words` turns the paired keys back into words.

Gains and costs are log odds. They were set on both benchmarks, whose figures hardly move when any one of
them is halved or doubled.
"""
