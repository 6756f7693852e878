"""Trees: placeholders, parsing with Stanza, and mention heads through udapi."""
