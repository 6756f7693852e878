"""The stages in their order, and what runs them: commands, recipes and experiments."""
