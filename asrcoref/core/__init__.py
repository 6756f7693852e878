"""The frozen data models, and the errors."""
