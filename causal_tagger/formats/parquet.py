"""Parquet: articles in, a row for each span out."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from causal_tagger.errors import InputError
from causal_tagger.formats.columns import match_columns
from causal_tagger.formats.entries import Entry
from causal_tagger.formats.files import HEAD_BYTES, Source, damaged
from causal_tagger.formats.jsonl import article_from
from causal_tagger.formats.options import ReadOptions
from causal_tagger.formats.triples import Triple

_READ_ROWS = 256
_WRITE_ROWS = 20_000
_NUMBERS = {"score": pa.float64(), "start": pa.int64(), "end": pa.int64()}
_SCHEMA = pa.schema([(name, _NUMBERS.get(name, pa.string())) for name in Triple._fields])


def parquet_entries(source: Source, options: ReadOptions) -> Iterator[Entry]:
    try:
        file = pq.ParquetFile(
            source.random_access(), buffer_size=HEAD_BYTES, pre_buffer=False, page_checksum_verification=True
        )
        names = file.schema_arrow.names
        if "text" not in match_columns(names, options.columns):
            raise InputError(f"none of its columns ({', '.join(names):.80}) is the text; name it with --text-column")
        records = (row for batch in file.iter_batches(_READ_ROWS, use_threads=False) for row in batch.to_pylist())
        for number, record in enumerate(records, 1):
            size = sum(len(value) for value in record.values() if isinstance(value, str))
            parse = partial(article_from, record, options)
            yield Entry(f"{source.place}, row {number}", parse, size, number / max(number, file.metadata.num_rows))
    except InputError as error:
        raise InputError(f"{source.place}: {error}") from None
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise damaged(source.place, error) from None


def triple_table(rows: Iterable[Triple]) -> pa.Table:
    return pa.Table.from_pylist([row._asdict() for row in rows], _SCHEMA)


def write_parquet(output: IO[bytes], header: Sequence[str], rows: Iterator[tuple[object, ...]]) -> None:
    schema = pa.schema([(name, _NUMBERS.get(name, pa.string())) for name in header])
    with pq.ParquetWriter(output, schema, write_page_checksum=True) as writer:
        while group := list(islice(rows, _WRITE_ROWS)):
            writer.write_table(pa.table(list(map(list, zip(*group, strict=True))), schema=schema))
