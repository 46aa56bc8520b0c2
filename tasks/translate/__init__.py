"""Translate: English questions into Bangla, and flags for the people who verify them."""
