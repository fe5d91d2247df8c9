import itertools
import math

import numpy as np
import pytest
import torch

from causal_tagger.inference.decoding import find_candidates
from causal_tagger.inference.engine import Engine
from causal_tagger.model.bilstm import BiLstm
from causal_tagger.model.dropout import Dropout
from causal_tagger.model.heads import crf_loss
from causal_tagger.model.passages import Passages
from causal_tagger.spans.candidates import Candidate, Overlap, choose


def test_padding_reaches_neither_direction():
    torch.manual_seed(0)
    lstm = BiLstm(input_size=3, hidden_size=4, layers=2, dropout=0)
    rows = torch.randn(2, 6, 3)
    together, alone = lstm(rows, torch.tensor([6, 2])), lstm(rows[1:, :2], torch.tensor([2]))
    assert torch.allclose(together[1, :2], alone[0], atol=1e-6)


def test_one_layer_equals_torchs_bidirectional_lstm():
    ours, theirs = BiLstm(input_size=3, hidden_size=4, layers=1, dropout=0), torch.nn.LSTM(3, 4, bidirectional=True)
    backward = {f"{name}_reverse": value for name, value in ours.backwards[0].state_dict().items()}
    theirs.load_state_dict(ours.forwards[0].state_dict() | backward)
    row = torch.randn(5, 3)
    assert torch.allclose(ours(row[None], torch.tensor([5]))[0], theirs(row)[0], atol=1e-6)


def every_labelling(scores, breaks):
    """Each legal IOB2 sequence, as its spans and its weight."""
    for tags in map("".join, itertools.product("BIO", repeat=len(scores))):
        if "OI" in f"O{tags}" or any(tag == "I" and cut for tag, cut in zip(tags, breaks, strict=True)):
            continue
        spans = [(i, len(tags) - len(tags[i + 1 :].lstrip("I"))) for i, tag in enumerate(tags) if tag == "B"]
        yield spans, math.exp(sum(scores[a, 0] + scores[a + 1 : b, 1].sum() + scores[b - 1, 2] for a, b in spans))


@pytest.mark.parametrize("seed", range(4))
def test_loss_and_decoder_match_brute_force(seed):
    scores = np.random.default_rng(seed).normal(0, 2, (2, 7, 1, 3)).astype(np.float32)
    breaks = np.array([1, 0, 0, 1, 0] + [1] + [0] * 6, dtype=bool)
    labellings = list(every_labelling(scores[1, :5, 0], breaks[:5]))
    total = sum(weight for _, weight in labellings)

    passages = Passages(np.zeros((12, 1), np.int32), breaks, np.array([0, 5]), np.array([5, 7]), np.array([0, 5]), [])
    found = find_candidates(passages, np.arange(2), Engine(lambda *_: scores, 99), floor=1e-4)[0]
    expected = {span: sum(w for spans, w in labellings if span in spans) / total for s, _ in labellings for span in s}
    assert {(c.first, c.end): c.probability for c in found} == pytest.approx(
        {span: probability for span, probability in expected.items() if probability >= 1e-4}, abs=1e-5
    )

    targets = torch.zeros(1, 7, 1, 2)
    targets[0, 1, 0, 0] = targets[0, 2, 0, 1] = 1
    known = (torch.arange(7) < 5)[None, :, None]
    loss = crf_loss(torch.from_numpy(scores[1:]), targets, known, torch.from_numpy(breaks[None, :7]))
    assert float(loss) == pytest.approx(-math.log(next(w for s, w in labellings if s == [(1, 3)]) / total), abs=1e-4)


@pytest.mark.parametrize(("overlap", "kept"), [("never", [0]), ("partly", [0, 3]), ("freely", [0, 2, 3])])
def test_overlap_rules(overlap, kept):
    spans = [Candidate(0.9, 0, 0, 3), Candidate(0.8, 0, 2, 4), Candidate(0.7, 1, 0, 3), Candidate(0.6, 2, 0, 1)]
    assert choose(spans, Overlap(overlap)) == [spans[i] for i in kept]


@pytest.mark.parametrize("share", [0.1, 0.5])
def test_dropout_drops_its_share_and_keeps_the_mean(share):
    torch.manual_seed(0)
    dropout, ones = Dropout(share), torch.ones(301, 333)
    dropped = dropout(ones)
    assert (dropped == 0).float().mean() == pytest.approx(share, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
    assert dropout.eval()(ones).equal(ones)
