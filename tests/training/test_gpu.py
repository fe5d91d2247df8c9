import os

import pytest
import torch

from causal_tagger import Tagger, read_corpus, train

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")

SETTINGS = {"split.train": 300, "training.epochs": 3, "training.batch_tokens": 500, "model.hidden_size": 64}


def spans(tagger):
    articles = tagger.tag_many(read_corpus()[:100])
    return {(a.id, s.label, s.start, s.end): s.score for a in articles for s in a.spans}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    torch.cuda.reset_peak_memory_stats()
    folder = train("paper", settings=SETTINGS, output=tmp_path_factory.mktemp("gpu") / "run")
    assert torch.cuda.max_memory_allocated() > 10**7
    return folder


def test_cpu_and_gpu_tag_alike(run):
    tagger = Tagger.load(run, device="cuda")
    on_gpu, on_cpu = spans(tagger), spans(Tagger.load(run, device="cpu"))
    common = on_gpu.keys() & on_cpu.keys()
    assert tagger.device == "cuda"
    assert len(common) >= 0.98 * len(on_gpu | on_cpu) > 0
    assert max(abs(on_gpu[key] - on_cpu[key]) for key in common) < 0.01


def test_checkpoint_opens_where_there_is_no_gpu(run, cli):
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    assert "exact F1" in cli("evaluate", "--model", run, env=hidden).stdout


def test_resumed_run_equals_the_uninterrupted_one(run, tmp_path, stop_after_first_epoch):
    with stop_after_first_epoch():
        train("paper", settings=SETTINGS, output=tmp_path)
    train(output=tmp_path, resume=True)
    assert (tmp_path / "weights.safetensors").read_bytes() == (run / "weights.safetensors").read_bytes()
