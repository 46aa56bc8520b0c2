"""The checkpoints of scanning, linking and fetching."""
