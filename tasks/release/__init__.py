"""Releases: choosing rows, writing them with a card and a report, and checking the result."""
