"""One module a stage. It holds the stage's settings with their defaults, and what the stage does.

The command, the public function and the recipe all go through that module. For a recipe it has a `STAGE`,
with the name, the version and the function that a worker runs, and it makes the tasks of that stage.
"""
