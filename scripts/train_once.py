"""Train one tagger, print its test scores, and tag an example with it and with the default tagger."""

import argparse

from causal_tagger import Tagger, evaluate, train
from causal_tagger.config_files import parse_setting
from causal_tagger.errors import reporting_to_user

TITLE = "壊血病"
TEXT = "壊血病はビタミンCの欠乏によって起こる病気である。歯肉からの出血や免疫力の低下を引き起こす。"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("config", nargs="?", default="paper")
parser.add_argument("--corpus", default="starter")
parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
arguments = parser.parse_args()

with reporting_to_user():
    folder = train(arguments.config, corpus=arguments.corpus, settings=dict(map(parse_setting, arguments.set)))
    print(evaluate(model=folder), f"\n{TITLE}: {TEXT}", sep="\n")
    for name, tagger in {"This run": Tagger.load(folder), "The default tagger, which tag uses": Tagger.load()}.items():
        print(f"{name}:")
        for span in tagger.tag(TEXT, title=TITLE):
            print(f"  {span.label:7} {span.score:.2f}  {span.text}")
    print(f"\nTag with this run: causal-tagger tag --model {folder} --text TEXT")
    print(f"See its errors:    causal-tagger evaluate --model {folder} --report report.html")
