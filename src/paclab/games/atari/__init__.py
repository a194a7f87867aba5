"""The Atari 2600 Ms. Pac-Man: the cartridge's rules, frame by frame, on its own memory layout."""
