"""Read a recipe, plan its stages, and hand them to the engine."""
