import pytest
import torch

from bnqa.settings.label import LabelSettings
from tasks.label.labeller import load_labeller
from tasks.label.reader.training import _loss
from tasks.label.selftrain import loop
from tasks.label.selftrain.job import Job
from tasks.models import encoder, training
from tests.support import rivers

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device"),
]


@pytest.mark.parametrize("is_old_card", [False, True])
def test_a_gpu_trains_in_mixed_precision_and_resumes(tmp_path, monkeypatch, is_old_card):
    if is_old_card:
        monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: False)
    assert encoder.precision() == (torch.float16 if is_old_card else torch.bfloat16)
    settings, loss, steps = LabelSettings(**rivers.settings(epochs=4)), _loss, []
    job = Job(train=rivers.rivers(0, 100), validation=rivers.rivers(100, 120))

    def dying(reader, batch):
        steps.append(loss(reader, batch))
        if len(steps) == 10:
            raise KeyboardInterrupt
        return steps[-1]

    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr("tasks.label.reader.training._loss", dying)
    with pytest.raises(KeyboardInterrupt):
        loop.self_train(job, settings, tmp_path, "key")
    card = loop.self_train(job, settings, tmp_path, "key")

    assert steps[0].is_cuda
    assert len(steps) == 296 + 1  # four epochs of 400 labels and negatives, and one step repeated
    assert card.rounds[0].f1 >= 0.7
    assert card.rounds[0].summary_f1 >= 0.7
    assert load_labeller(tmp_path).reader.network.qa_outputs.weight.dtype == encoder.precision()
