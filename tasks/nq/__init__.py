"""Scan: questions and their English answers out of Natural Questions."""
