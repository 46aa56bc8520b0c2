"""Verdicts on the answers that an audit did not certify.

Most of them are right, and a verdict takes an eighth of a label's time. The cards are like an
audit's, but they come in order of confidence, so they are no random sample.
"""
