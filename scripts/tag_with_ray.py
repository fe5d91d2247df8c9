"""Tag files on a Ray cluster, into a folder of Parquet files with a row for each span.

    python scripts/tag_with_ray.py shards/*.json.bz2 -o triples --workers 64

It joins the cluster that RAY_ADDRESS names, or starts a local one. Every machine needs the package and the same paths.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa

from causal_tagger import InputError, Tagger, read_articles
from causal_tagger.errors import require_extra
from causal_tagger.formats.jsonl import json_line
from causal_tagger.formats.parquet import triple_table
from causal_tagger.formats.triples import triples

BLOCK_ARTICLES = 1000


def read_file(row: dict[str, str]) -> Iterator[dict[str, bytes]]:
    for article in read_articles(row["path"]):
        yield {"record": json_line(article)}


class TagBatch:
    """Ray keeps one of these in each worker, so the model is loaded once."""

    def __init__(self, model: str) -> None:
        self.tagger = Tagger.load(model, device="cpu", threads=1)

    def __call__(self, batch: dict[str, Any]) -> pa.Table:
        return triple_table(triples(self.tagger.tag_many(map(orjson.loads, batch["record"]))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", nargs="+", type=Path, help="files in any input format; one task reads each")
    parser.add_argument("-o", "--output", required=True, type=Path, help="a new folder")
    parser.add_argument("--model", default="default")
    parser.add_argument("--workers", type=int, default=1, help="taggers, a core each; leave some cores for reading")
    arguments = parser.parse_args()
    require_extra("ray", "ray")
    if arguments.output.exists():
        raise InputError(f"{arguments.output} already exists; name a new folder")
    paths = [{"path": str(path.resolve(strict=True))} for path in arguments.inputs]
    model = str(Path(arguments.model).resolve()) if Path(arguments.model).is_dir() else arguments.model

    import ray

    ray.init(include_dashboard=False)
    records = ray.data.from_items(paths, override_num_blocks=len(paths)).flat_map(read_file)
    tagged = records.repartition(target_num_rows_per_block=BLOCK_ARTICLES).map_batches(
        TagBatch, fn_constructor_args=[model], compute=ray.data.ActorPoolStrategy(size=arguments.workers), num_cpus=1
    )
    unfinished = arguments.output.resolve().with_name(f"{arguments.output.name}.partial")
    tagged.write_parquet(str(unfinished), mode=ray.data.SaveMode.OVERWRITE)
    unfinished.rename(arguments.output)


if __name__ == "__main__":
    try:
        main()
    except (InputError, FileNotFoundError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
