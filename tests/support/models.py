"""A real, tiny encoder that reads Bangla and English. Its weights are random and seeded."""

import string
import tempfile
from functools import cache
from pathlib import Path

from filelock import FileLock

from bnqa.files import replacing
from bnqa.keys import digest


@cache
def tiny_encoder():
    """Its folder, as a string: a base for the reader and for sentence-transformers alike."""
    folder = Path(tempfile.gettempdir(), f"bnqa-encoder-{digest(Path(__file__).read_text())[:12]}")
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with replacing(folder) as scratch:
                _build(scratch)
    return str(folder)


def _build(folder):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = [*map(chr, range(0x980, 0xA00)), *string.ascii_letters, *string.digits]
    consonants = map(chr, range(0x995, 0x9BA))
    pieces = letters + [consonant + sign for consonant in consonants for sign in "ািীুূৃেৈোৌ্"]
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "।", *string.punctuation]
    vocabulary += pieces + [f"##{piece}" for piece in pieces]
    BertTokenizer(
        vocab={piece: number for number, piece in enumerate(vocabulary)},
        do_lower_case=False,
        model_max_length=512,
    ).save_pretrained(folder)
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        BertModel(config).save_pretrained(folder)
