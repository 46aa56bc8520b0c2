"""The labeller: it reads articles, picks summaries, and knows when it can be trusted."""
