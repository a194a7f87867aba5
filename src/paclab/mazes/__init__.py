"""The maze graph, its readers and the built-in mazes."""
