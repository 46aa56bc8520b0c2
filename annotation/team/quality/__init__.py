"""Quality by person: the figures of each one's latest work, and the order that they give."""
