"""Checks: settled training items that people answer again, as practice or unannounced."""
