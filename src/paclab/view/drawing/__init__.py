"""The parts of a picture: scenes, sprites, walls and notes."""
