"""Record corrections, apply them to silver, and decide whether the result is gold."""
