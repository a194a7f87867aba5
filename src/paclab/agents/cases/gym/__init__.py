"""Cases for any Gymnasium environment."""
