"""The Python API. Its public names are those of `bnqa`, which loads them on first use."""
