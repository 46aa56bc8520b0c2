"""Certifying predictions and translations by people's verdicts on a random sample.

`batches.open_audits` freezes batches. `drawing.draw` puts their next cards in the queue, and
`verdicts.record_verdict` stores what a person says of one. `settling.settle` marks the rows that
the verdicts certify. `uncertified` offers the other answers for a verdict each.
"""
