"""The template environment that every report shares. A template extends base.html and fills `content`."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from causal_tagger.formats.files import PathLike
from causal_tagger.formats.saving import replacing
from causal_tagger.render import html

environment = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
environment.globals.update(
    page_head=html.page_head,
    page_foot=html.PAGE_FOOT,
    spans_html=html.spans_html,
    votes_html=html.votes_html,
    label_html=html.label_html,
)


def write_page(path: PathLike, template: str, *, title: str, **values: object) -> None:
    with replacing(path) as draft:
        stream = environment.get_template(template).stream(title=title, **values)
        stream.dump(str(draft), encoding="utf-8", errors="replace")
