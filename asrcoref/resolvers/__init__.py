"""Coreference resolvers, on one encoder wrapper and one training loop. They need the `train` extra."""
