"""The version of paclab, which every stored result records."""

__version__ = "0.2.0"
