import gzip
import pickle
import random

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import save_facebook_model

from causal_tagger import InputError
from causal_tagger.vectors.files import Vectors, load_vectors, save_vectors

VECTORS = Vectors(["の", "発熱", "dna", "頭痛"], np.random.default_rng(0).normal(size=(4, 6)).astype(np.float32))


@pytest.mark.parametrize("name", ["v.txt", "v.vec.gz", "v.bin", "v.bin.xz", "v.txt.bz2", "v.safetensors"])
def test_round_trip(tmp_path, name):
    save_vectors(VECTORS, tmp_path / name)
    loaded = load_vectors(tmp_path / name, limit=10)
    assert loaded.words == VECTORS.words
    assert np.allclose(loaded.matrix, VECTORS.matrix, atol=0.01)


def test_limit_keeps_the_first_words_and_the_needed_ones(tmp_path):
    save_vectors(VECTORS, tmp_path / "v.bin")
    assert load_vectors(tmp_path / "v.bin", limit=1, needed={"頭痛"}).words == ["の", "頭痛"]


@pytest.mark.parametrize("header", ["", "5 2\r\n", "\ufeff5 2\n\n"])
def test_text_as_it_is_found(tmp_path, header):
    rows = "ＤＮＡ 1 2 \r\ndna 3 4\nENTITY/東京 0 0\nnew york\t5 6\n\n発熱 7 8e0"
    (tmp_path / "v.txt").write_bytes((header + rows).encode())
    loaded = load_vectors(tmp_path / "v.txt", limit=10)
    assert dict(zip(loaded.words, loaded.matrix.tolist(), strict=True)) == {
        "dna": [1, 2],
        "new york": [5, 6],
        "発熱": [7, 8],
    }


@pytest.fixture(scope="module")
def fasttext(tmp_path_factory):
    model = FastText([["発熱", "と", "頭痛", "ビタミン"]] * 5, vector_size=5, min_count=1, bucket=50, min_n=2, max_n=3)
    path = tmp_path_factory.mktemp("fasttext") / "cc.bin"
    save_facebook_model(model, str(path))
    return model, path


def test_fasttext_binary_gives_gensims_vectors(fasttext):
    model, path = fasttext
    loaded = load_vectors(path, limit=10)
    assert len(loaded.words) == 4
    assert np.allclose(loaded.matrix, model.wv[loaded.words], atol=1e-6)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"3 2\na 1 2\nb 3 4\n", "ends at line 3, 1 words short"),
        (b"2 2\na 1 2\nb 3\n", "line 3 is not a word and 2 numbers"),
        (b"2 2\na 1 2\nb 0.123 0.456 0.789\n", "line 3 is not a word and 2 numbers"),
        (b"1 2\na nan 2\n", "not a finite number"),
        (b"2 2\na " + bytes(8) + b"b \0\0", "ends within word 2 of the 2"),
        (gzip.compress(b"9999 2\n" + b"".join(b"w%d 1 2\n" % n for n in range(9999)))[:-999], "cut short"),
        ("1 2\n発熱 1 2\n".encode("cp932"), "not UTF-8"),
        (pickle.dumps(VECTORS.words), "pickle"),
        (b"", "line 1"),
    ],
    ids=range(9),
)
def test_a_broken_file_names_its_place(tmp_path, content, message):
    (tmp_path / "v").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_vectors(tmp_path / "v", limit=10**6)


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.bin.gz", "v.safetensors", "fasttext"])
def test_fuzzed_files_load_or_are_refused(tmp_path, fasttext, name):
    path, chance, refused = tmp_path / name, random.Random(0), 0
    save_vectors(VECTORS, path)
    whole = (fasttext[1] if name == "fasttext" else path).read_bytes()
    for _ in range(300):
        content = bytearray(whole[: chance.choice([len(whole), chance.randrange(1, len(whole))])])
        content[chance.randrange(min(len(content), 200))] = chance.randrange(256)
        path.write_bytes(content)
        try:
            loaded = load_vectors(path, limit=10)
            assert len(loaded.words) == len(loaded.matrix)
        except InputError:
            refused += 1
    assert refused > 50


def test_vectors_command(cli, tmp_path):
    text = tmp_path / "text.txt"
    text.write_text("発熱と頭痛が起こる。\n" * 6, encoding="utf-8")
    cli("vectors", text, "-o", tmp_path / "v.txt", "--epochs", 1)
    loaded = load_vectors(tmp_path / "v.txt", limit=99)
    assert set(loaded.words) == {"発熱", "と", "頭痛", "が", "起こる", "。"}
    assert loaded.matrix.shape == (6, 300)
    assert "is also an input" in cli("vectors", text, "-o", text, status=2).stderr
