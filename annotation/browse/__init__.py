"""Finding items, reading their history, and sending work back."""
