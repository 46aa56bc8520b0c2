"""A real, tiny encoder that reads Bangla and English. Its weights are random and seeded."""

import string
import tempfile
from functools import cache
from pathlib import Path

from filelock import FileLock

from bnqa.files import replacing
from bnqa.keys import digest


def tiny_encoder():
    """Its folder, as a string: a base for the reader and for sentence-transformers alike."""
    return _folder("encoder", _build)


def tiny_cross_encoder():
    """The same, with a head that scores a pair of texts."""
    return _folder("cross-encoder", _build_cross_encoder)


def tiny_writer():
    """A T5 with the same tokenizer."""
    return _folder("writer", _build_writer)


@cache
def _folder(name, build):
    folder = Path(tempfile.gettempdir(), f"bnqa-{name}-{digest(Path(__file__).read_text())[:12]}")
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with replacing(folder) as scratch:
                build(scratch)
    return str(folder)


def _build_cross_encoder(folder):
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    AutoTokenizer.from_pretrained(tiny_encoder()).save_pretrained(folder)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = AutoModelForSequenceClassification.from_pretrained(tiny_encoder(), num_labels=1)
        model.save_pretrained(folder)


def _build_writer(folder):
    import torch
    from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

    tokenizer = AutoTokenizer.from_pretrained(tiny_encoder())
    tokenizer.save_pretrained(folder)
    sizes = {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 1, "num_heads": 2}
    ends = {"decoder_start_token_id": 0, "eos_token_id": tokenizer.sep_token_id}
    with torch.random.fork_rng():
        torch.manual_seed(0)
        config = T5Config(vocab_size=len(tokenizer), dropout_rate=0.0, **sizes, **ends)
        T5ForConditionalGeneration(config).save_pretrained(folder)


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
