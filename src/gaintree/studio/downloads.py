"""The files that a page can take away. Each is what the command would write."""

import tempfile
from pathlib import Path

from gaintree.model import Model, report_with
from gaintree.predict.counting import NewRows
from gaintree.predict.segments import segments
from gaintree.render.text.csv_lines import segments_csv
from gaintree.studio.answers import File
from gaintree.studio.requests import Export


def file_of(what: Export, model: Model, held_out: NewRows | None, dialect: str, name: str) -> File:
    """The report and the segments have the figures of the held-out rows too."""
    match what:
        case "report":
            return File(f"{name}-report.html", "text/html", str(report_with(model, held_out)))
        case "picture":
            return File(f"{name}-tree.svg", "image/svg+xml", str(model.to_svg()))
        case "segments":
            text = segments_csv(segments(model.schema, model.tree, held_out))
            return File(f"{name}-segments.csv", "text/csv", text)
        case "sql":
            return File(f"{name}-tree.sql", "application/sql", model.to_sql(dialect) + "\n")
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model.json"))
        return File(f"{name}-tree.json", "application/json", path.read_text("utf-8"))
