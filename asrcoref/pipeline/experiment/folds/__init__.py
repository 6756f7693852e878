"""Experiments on a few long recordings, of which each is left out of training in turn."""
