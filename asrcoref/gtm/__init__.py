"""Gold-two-mention resolution: which of two given candidates a pronoun refers to (Liu et al. 2023)."""
