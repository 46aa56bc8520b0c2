"""The labeller's benchmarks. They share trained models and readings through benchmarks/.cache."""
