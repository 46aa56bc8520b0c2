"""Choosing a release's rows, and writing its files."""
