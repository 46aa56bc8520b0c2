"""Each stage over the store: read pending work, map plain functions over it, commit batches."""
