"""Question generation with EGSS (Huang et al., AAAI 2021), for English and Bangla."""
