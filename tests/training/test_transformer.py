"""On tiny random encoders, so that nothing is downloaded."""

import shutil

import pytest
import tokenizers
import torch

from causal_tagger import Article, InputError, Tagger, read_corpus, train, write_articles
from causal_tagger.checkpoint.folder import Checkpoint
from causal_tagger.config import Architecture
from causal_tagger.model.int8 import multiply_in_int8
from causal_tagger.model.subwords import Subwords
from causal_tagger.text.tokens import tokenize

transformers = pytest.importorskip("transformers")


@pytest.fixture(scope="module")
def articles():
    return read_corpus()[:40]


@pytest.fixture(scope="module")
def encoders(articles, tmp_path_factory):
    characters = sorted({c for article in articles for c in article.text if not c.isspace()} | set("ab発熱頭痛"))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *(f"##{c}" for c in characters)]
    config = transformers.BertConfig(
        vocab_size=len(pieces), hidden_size=16, num_hidden_layers=2, num_attention_heads=1, intermediate_size=16
    )
    folders = {kind: tmp_path_factory.mktemp(kind) for kind in ("offsets", "japanese")}
    vocabulary = folders["japanese"] / "vocab.txt"
    vocabulary.write_text("\n".join(pieces), encoding="utf-8")
    japanese = transformers.BertJapaneseTokenizer(
        str(vocabulary), word_tokenizer_type="mecab", mecab_kwargs={"mecab_dic": "ipadic"}
    )
    japanese.save_pretrained(folders["japanese"])
    fast = transformers.BertTokenizer({piece: i for i, piece in enumerate(pieces)}, do_lower_case=False)
    fast.save_pretrained(folders["offsets"])
    for folder in folders.values():
        transformers.BertModel(config).save_pretrained(folder)
    return folders


@pytest.mark.parametrize("kind", ["offsets", "japanese"])
def test_words_point_at_their_pieces_in_every_window(encoders, kind):
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoders[kind])
    assert tokenizer.is_fast == (kind == "offsets")
    tokens = tokenize("発熱と頭痛。" * 3, "熱")
    rows, (first, last) = Subwords(tokenizer, Architecture(window=8)).encode([tokens])
    spelt = [
        [piece.removeprefix("##") for piece in tokenizer.convert_ids_to_tokens(row[:, 0].tolist())] for row in rows
    ]
    assert ["".join(row) for row in spelt] == [f"[CLS]熱[SEP]{'発熱と頭痛。' * n}[SEP]" for n in (2, 1)]
    assert ["".join(spelt[i // 8][first[i] : last[i] + 1]) for i in range(12)] == tokens.surfaces


@pytest.mark.parametrize("kind", ["offsets", "japanese"])
def test_train_and_tag_a_long_abstract(encoders, articles, tmp_path, kind):
    write_articles(articles, tmp_path / "corpus.jsonl")
    settings = {"model.encoder": str(encoders[kind]), "training.epochs": 12, "training.batch_tokens": 500}
    settings |= {"training.learning_rate": 0.01, "model.hidden_size": 32}
    tagger = Tagger.load(
        train("transformer", corpus=tmp_path / "corpus.jsonl", settings=settings, output=tmp_path / "run")
    )
    text = "アイウエオカキクケコ、" * 300 + "。" + "".join(article.text for article in articles)
    spans = tagger.tag(text, "題", min_score=0)
    assert max(span.end for span in spans) > len(text) - 1000
    assert {span.start for span in spans} <= set(tokenize(text, "題").starts.tolist())


def test_a_character_of_many_bytes_points_at_its_first_and_last():
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    vocabulary = {piece: i for i, piece in enumerate(["<s>", "<pad>", "</s>", "<unk>", "<mask>", *alphabet])}
    subwords = Subwords(transformers.RobertaTokenizer(vocabulary, []), Architecture(window=8))
    _, (first, last) = subwords.encode([tokenize("雪と頭痛", "a")])
    assert (last - first + 1).tolist() == [3, 3, 6]


def test_an_adapter_borrows_its_encoder_checks_it_and_can_be_fine_tuned(encoders, articles, tmp_path, monkeypatch):
    encoder = shutil.copytree(encoders["offsets"], tmp_path / "encoder")
    write_articles(articles[:20], tmp_path / "a.jsonl")
    write_articles(articles[20:], tmp_path / "b.jsonl")
    settings = {"model.encoder": str(encoder), "model.adapter_from": 1, "model.hidden_size": 16, "training.epochs": 2}
    parent = train(
        "adapter", corpus=tmp_path / "a.jsonl", settings=settings | {"model.screen": 0.05}, output=tmp_path / "a"
    )
    weights = Checkpoint.open(parent).weights()
    borrowed = [name for name in weights if name.startswith("tagger.encoder.")]
    assert len(borrowed) == 12 and all(
        ".layer.1." in name and "lora" in name and weights[name].any() for name in borrowed
    )

    monkeypatch.setenv("CAUSAL_TAGGER_ENCODER", str(moved := encoder.rename(tmp_path / "moved")))
    settings = {"parent.replay": 2, "training.epochs": 1}
    child = Tagger.load(train(from_model=parent, corpus=tmp_path / "b.jsonl", settings=settings, output=tmp_path / "b"))
    together = [article.spans for article in child.tag_many(articles[:5], min_score=0)]
    assert together == [child.tag(article.text, article.title, min_score=0) for article in articles[:5]]
    with (moved / "model.safetensors").open("ab") as file:
        file.write(b" ")
    with pytest.raises(InputError, match="not the file"):
        Tagger.load(parent)


def test_the_default_tagger_screens_for_an_encoder_and_shares_in_its_scores(encoders, articles, tmp_path):
    write_articles(articles, tmp_path / "corpus.jsonl")
    settings = {"model.encoder": str(encoders["offsets"]), "model.adapter_from": 1, "model.hidden_size": 16}
    settings |= {"training.epochs": 1, "model.screen": 0.05, "model.blend": 0.9}
    tagger = Tagger.load(train("adapter", corpus=tmp_path / "corpus.jsonl", settings=settings, output=tmp_path / "a"))
    causal, idle = Article("1", "喫煙", "喫煙は肺癌を引き起こす。"), Article("2", "緑茶", "緑茶は茶の一種である。")
    (spans,) = tagger.alternatives([causal])
    assert [(span.label, span.text) for span in spans if span.score > 0.7] == [("PRO", "肺癌")]
    high, low = tagger.finder.screen(tagger.finder.encode([causal, idle]))
    assert high > 0.7 > 0.05 > low
    assert tagger.checkpoint.split.part_of(read_corpus()[999]) == Checkpoint.open().split.part_of(read_corpus()[999])


def test_products_in_int8_stay_near_the_true_ones_forward_and_back():
    torch.manual_seed(0)
    layer = torch.nn.Sequential(torch.nn.Linear(64, 32)).requires_grad_(False)
    states = torch.randn(3, 20, 64)
    states[..., 5] = 300 + 30 * states[..., 5]  # as in XLM-R, one channel dwarfs the rest
    states.requires_grad_()
    weights = torch.randn(3, 20, 32)

    def both_ways():
        output = layer(states)
        return output.float().detach(), *torch.autograd.grad((output * weights).sum(), states)

    exact = both_ways()
    with torch.compiler.set_stance("force_eager"):
        multiply_in_int8([layer], lambda: layer(states.detach()))
        for true, rounded in zip(exact, both_ways(), strict=True):
            assert 0 < (true - rounded).norm() < 0.05 * (true - true.mean((0, 1))).norm()


def test_int8_is_only_for_adapters(tmp_path):
    with pytest.raises(InputError, match="int8 is for an adapter"):
        train(settings={"training.precision": "int8", "split.train": 5}, output=tmp_path / "run")


def test_a_missing_encoder(tmp_path):
    with pytest.raises(InputError, match="cannot load the encoder"):
        train("transformer", settings={"model.encoder": str(tmp_path), "split.train": 5}, output=tmp_path / "run")
