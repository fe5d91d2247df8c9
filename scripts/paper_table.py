"""The paper's table of F1 by relation, as the mean and standard deviation over several seeds."""

import argparse
from pathlib import Path

import pandas as pd

from causal_tagger import evaluate, train
from causal_tagger.config_files import parse_setting
from causal_tagger.errors import reporting_to_user

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--corpus", default="starter")
parser.add_argument("--vectors")
parser.add_argument("--seeds", type=int, default=3)
parser.add_argument("--output", type=Path, default=Path("checkpoints/paper-table"), help="finished runs are reused")
parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
arguments = parser.parse_args()

with reporting_to_user():
    rows = []
    for seed in range(arguments.seeds):
        folder = train(
            "paper",
            corpus=arguments.corpus,
            vectors=arguments.vectors,
            settings=dict(map(parse_setting, arguments.set)) | {"seed": seed},
            output=arguments.output / f"seed-{seed}",
            resume=True,
        )
        result = evaluate(model=folder).to_dict()
        for label, scores in (result["labels"] | {"all": result["all"]}).items():
            rows.append({"label": label} | {kind: scores[kind]["f1"] for kind in ("exact", "token", "character")})
    print(pd.DataFrame(rows).groupby("label", sort=False).agg(["mean", "std"]).round(3).to_string())
