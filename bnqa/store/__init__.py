"""The store: every run's checkpoint, and the only copy of people's work."""
