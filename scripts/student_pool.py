"""Real text for the teacher to label. Its time is scarce, so it reads what the student is least sure of."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice, product
from pathlib import Path
from random import Random

from filelock import FileLock, Timeout

from causal_tagger import Article, Span, Tagger, read_articles, write_articles
from causal_tagger.checkpoint.folder import Checkpoint
from causal_tagger.errors import log
from causal_tagger.inference.engine import Engine
from causal_tagger.inference.finder import chunks
from causal_tagger.inference.torch_engine import load_network
from causal_tagger.spans.matching import place, places
from causal_tagger.text.sentences import sentence_ends
from causal_tagger.text.subject import defined_term
from causal_tagger.text.tokens import AS_WRITTEN, NOUNS, tokenize
from causal_tagger.training.distillation import teach

CAUSAL_CUE = re.compile(
    "によ[りっる]|原因|要因|起因|引き起|起こ|もたら|招[いくき]|生じ|発生|目的|ため[にの、]|ことで|きっかけ|契機|影響"
    "|効果|作用|防[ぐぎ止]|予防|抑[制え止]|阻[止害]|促[進すし]|規制|禁止|制限|対策|治療|保護|改善|解消|破壊|被害"
    "|障害|低下|減少|増加|向上|高め|させる|可能に|つなが|繋が|伴[うい]"
)
_TERM = re.compile(r"[^\dぁ-ん]{2,15}")
_LONGEST = 300
_OTHER_SUBJECTS = 3
_SHARD = 500
_NEARLY = 0.15
# What the teacher spends on any record, counted in characters, beside the text itself.
_OVERHEAD = 30


def openings(articles: Iterable[Article]) -> Iterator[Article]:
    """Whole sentences, up to about the length of a lead."""
    for article in articles:
        if ends := [end for end in sentence_ends(article.text) if end <= _LONGEST]:
            yield Article(article.id, article.title, article.text[: ends[-1]])


def under_many_subjects(paragraphs: Iterable[Article], seed: int) -> Iterator[Article]:
    """Each paragraph that may state a cause, under its page's title and under things that those sentences name."""
    random = Random(seed)
    for paragraph in openings(paragraphs):
        causal = "。".join(sentence for sentence in paragraph.text.split("。") if CAUSAL_CUE.search(sentence))
        if names := sorted(set(_noun_phrases(causal)) - {paragraph.title}):
            for subject in (paragraph.title, *random.sample(names, min(len(names), _OTHER_SUBJECTS))):
                yield Article(f"{paragraph.id}={subject}", subject, paragraph.text, extra={"article": paragraph.title})


def like_leads(paragraphs: Iterable[Article]) -> Iterator[Article]:
    """Leads that state causes are scarce. A sentence that opens with its topic, and the next, read much like one."""
    for paragraph in paragraphs:
        edges = [0, *sentence_ends(paragraph.text)]
        for number, start in enumerate(edges[:-1]):
            text = paragraph.text[start : edges[min(number + 2, len(edges) - 1)]]
            subject = defined_term(text)
            if _TERM.fullmatch(subject) and len(text) <= _LONGEST and CAUSAL_CUE.search(text):
                yield Article(f"{paragraph.id}:{number}", subject, text, extra={"article": paragraph.title})


def _noun_phrases(text: str) -> Iterator[str]:
    tokens = tokenize(text, rules=AS_WRITTEN)
    for is_noun, run in groupby(range(len(tokens.words)), lambda i: tokens.pos[i] in NOUNS):
        own = list(run)
        phrase = text[tokens.starts[own[0]] : tokens.ends[own[-1]]]
        is_argument = "".join(tokens.words[own[-1] + 1 : own[-1] + 2]).startswith(
            ("は", "が", "を", "によ", "の", "で")
        )
        if (
            is_noun
            and is_argument
            and 1 < len(phrase) < 16
            and not re.search(r"[\dぁ-ん]", phrase)
            and not CAUSAL_CUE.fullmatch(phrase)
        ):
            yield phrase


def by_doubt(student: Tagger, parent: Tagger, articles: Iterable[Article], *, disagreement: float) -> list[Article]:
    """The most doubtful for their length first: where the student is unsure, or has left its parent."""
    ranked = []
    for chunk in chunks(articles):
        theirs = parent.alternatives(chunk) if disagreement else [[]] * len(chunk)
        for article, ours, other in zip(chunk, student.alternatives(chunk), theirs, strict=True):
            unsure = sum(score * (1 - score) for score in _scores(ours).values())
            gaps = _scores(ours)
            gaps.subtract(_scores(other))
            doubt = unsure + disagreement * sum(map(abs, gaps.values()))
            ranked.append((doubt / (len(article.text) + _OVERHEAD), article))
    return [article for _, article in sorted(ranked, key=lambda pair: -pair[0])]


def mistaken(student: Tagger, made: Iterable[Article]) -> Iterator[Article]:
    """The passages with known answers that the student gets wrong, or nearly. They cost the teacher nothing."""
    for chunk in chunks(made):
        for article, tagged in zip(chunk, student.tag_many(chunk, min_score=_NEARLY), strict=True):
            if places(tagged.spans or ()) != places(article.spans or ()):
                yield article


def _scores(spans: Sequence[Span]) -> Counter[tuple[str, int, int]]:
    return Counter({place(span): span.score for span in spans})


def _hurried(teacher: Checkpoint, sample: Sequence[Article]) -> Tagger:
    """In batches and in 8 bits: a student does not mind that the scores move a little."""
    network, subwords = load_network(teacher, "cpu")
    tagger = Tagger(teacher, Engine(network.run, 1000, "cpu", subwords))
    network.multiply_in_int8(tagger.finder.encode(sample).passages.typical_batch())
    return tagger


def taught_shards(teacher: Path, pool: str, count: int, folder: Path) -> list[str]:
    """The first `count` articles with the teacher's probabilities, in files that are never made twice.

    Several processes can share the work: each passes over the files that another holds, and waits for them at the end.
    """
    articles = list(islice(read_articles(pool), count))
    shards = {
        folder / f"{Path(pool).stem}-{number:03}.jsonl": articles[start : start + _SHARD]
        for number, start in enumerate(range(0, len(articles), _SHARD))
    }
    folder.mkdir(exist_ok=True)
    tagger = None
    for blocking, (path, shard) in product((False, True), shards.items()):
        with suppress(Timeout), FileLock(path.with_suffix(".lock"), blocking=blocking):
            if not path.exists():
                tagger = tagger or _hurried(Checkpoint.open(teacher), articles[:_SHARD])
                write_articles(teach([tagger], shard), path)
                log.info("Labelled %s", path.name)
    return list(map(str, shards))
