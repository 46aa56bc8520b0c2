"""Tags, entities and dependency trees: from spaCy, our own parser, CoNLL-U or plain rules."""
