"""Gymnasium environments. `import paclab` registers them."""
