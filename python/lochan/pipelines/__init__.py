"""Reads a pipeline's Python files for `lochan run`. Nothing here is for users to import."""
