"""Tables, progress and plots, for the terminal and the notebook."""
