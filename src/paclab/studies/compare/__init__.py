"""Agents compared in the same games."""
