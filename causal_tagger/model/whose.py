"""Two features that tell a passage, and the screen, whose sentence each token is in.

A passage may not hold the title at all, and Japanese leaves a subject out once it has been named.
"""

import numpy as np

from causal_tagger.arrays import Flags, Indices
from causal_tagger.text.tokens import NOUNS

# A sentence's topic, which is the noun before its first は.
NO_TOPIC, THE_TITLE, COMPOUND_OF_TITLE, AFTER_TITLE, OTHER = TOPICS = range(5)
# Where the title was last named. Between SENTENCE_BEFORE and LATER lie two sentences before, and more.
EARLIER_HERE, LATER_HERE, SENTENCE_BEFORE, LATER, NOWHERE = 0, 1, 2, 5, 6
TABLE_SIZES = {"topic": len(TOPICS) ** 2, "mention": 2 * (NOWHERE + 1)}

_PREFIXES = range(555, 561)


def whose_columns(
    *, is_title: Flags, is_wa: Flags, is_to: Flags, pos: Indices, sentence_starts: Indices, article_starts: Indices
) -> list[Indices]:
    """For each token: its sentence's topic with the last one before that, and where the title stands from here."""
    at = np.arange(len(pos))
    sentence, article = (starts.searchsorted(at, "right") - 1 for starts in (sentence_starts, article_starts))
    sentence_start, article_start = sentence_starts[sentence], article_starts[article]
    last_title = np.maximum.accumulate(np.where(is_title, at, -1))
    is_noun = (pos >= NOUNS.start) & (pos < NOUNS.stop)

    markers = np.flatnonzero(is_wa & (at > sentence_start))
    nouns = markers - 1 - is_to[markers - 1]
    nouns = nouns[is_noun[nouns] & (nouns >= sentence_start[markers])]
    with_topic, first = np.unique(sentence[nouns], return_index=True)
    nouns = nouns[first]
    is_compound = (nouns > sentence_start[nouns]) & (is_noun[nouns - 1] | np.isin(pos[nouns - 1], _PREFIXES))
    topic = np.zeros(len(sentence_starts), dtype=np.int64)
    topic[with_topic] = np.select(
        [is_title[nouns] & ~is_compound, is_title[nouns], last_title[nouns] >= sentence_start[nouns]],
        [THE_TITLE, COMPOUND_OF_TITLE, AFTER_TITLE],
        OTHER,
    )
    latest = np.maximum.accumulate(np.where(topic > NO_TOPIC, np.arange(len(topic)), -1))
    before = np.append(-1, latest[:-1])[sentence]
    carried = np.where(before >= sentence[article_start], topic[before], NO_TOPIC)

    in_sentence, in_article = (np.bincount(group, is_title)[group] > 0 for group in (sentence, article))
    mention = np.select(
        [last_title >= sentence_start, in_sentence, last_title >= article_start, in_article],
        [EARLIER_HERE, LATER_HERE, np.minimum(SENTENCE_BEFORE - 1 + sentence - sentence[last_title], LATER - 1), LATER],
        NOWHERE,
    )
    return [topic[sentence] * len(TOPICS) + carried, mention * 2 + in_sentence[article_start]]
