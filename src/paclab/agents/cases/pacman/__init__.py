"""Cases for Pac-Man: what they describe, when she decides, and the games that train them."""
