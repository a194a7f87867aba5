"""What people look at: the renderer, and plots."""
