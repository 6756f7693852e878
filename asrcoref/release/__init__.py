"""Versioned releases in CorefUD's layout: writing, verifying and comparing them."""
