"""The files that the studio's page can download. Each is what the command would write."""

from gaintree.formats import FORMATS, ExportFormat
from gaintree.model import Model
from gaintree.predict.counting import NewRows
from gaintree.render.text.csv_lines import segments_csv
from gaintree.render.text.segments import segments
from gaintree.studio.answers import File
from gaintree.studio.requests import Export


def _segments(model: Model, new_rows: NewRows | None) -> str:
    return segments_csv(segments(model.schema, model.tree, new_rows))


SEGMENTS = ExportFormat("segments", (".csv",), "text/csv", _segments, ("new_rows",))
# Each download's format, and the word that ends its file's name.
DOWNLOADS: dict[Export, tuple[ExportFormat, str]] = {
    "report": (FORMATS["html"], "report"),
    "picture": (FORMATS["svg"], "tree"),
    "segments": (SEGMENTS, "segments"),
    "sql": (FORMATS["sql"], "tree"),
    "model": (FORMATS["model"], "tree"),
}


def file_of(what: Export, model: Model, held_out: NewRows | None, dialect: str, name: str) -> File:
    """One download, whose name starts with `name`. It shows the held-out rows if its format can."""
    format, ending = DOWNLOADS[what]
    offered = {"new_rows": held_out, "dialect": dialect}
    options = {option: offered[option] for option in format.options if option in offered}
    text = format.contents(model, **options)
    assert isinstance(text, str)
    return File(f"{name}-{ending}{format.suffixes[0]}", format.media_type, text)
