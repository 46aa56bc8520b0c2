"""Finding the other documents that bear on a question."""
