"""Ms. Pac-Man, as in the "Ms. Pac-Man vs Ghosts" simulator."""
