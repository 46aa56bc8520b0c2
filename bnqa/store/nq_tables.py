"""The checkpoints of scanning."""
