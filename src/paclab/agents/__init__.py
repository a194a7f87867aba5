"""The bots, the learners that make them, and the agent file format."""
