"""Writing a question from an article's first lines, as in TyDi QA (Clark and others, 2020)."""

WRITE = "write"  # the queue's name
