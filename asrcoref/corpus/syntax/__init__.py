"""Parsing with Stanza, and mention heads through udapi."""
