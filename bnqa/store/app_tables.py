"""The web app's own tables."""
