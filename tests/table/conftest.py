import pandas as pd
import pytest

from gaintree.read.files import parquet, source, storage
from gaintree.sources import opening


@pytest.fixture(params=["frame", "CSV", "streamed Parquet"])
def table(request, tmp_path, monkeypatch):
    """A function from a dict of columns to one kind of source. A test may ask for other kinds."""

    def made(columns):
        frame, path = pd.DataFrame(columns), tmp_path / "table"
        if request.param == "frame":
            return frame
        if request.param.endswith("CSV"):
            frame.to_csv(path, index=False)
        else:
            frame.to_parquet(path)
        if request.param.startswith("streamed"):
            monkeypatch.setattr(opening, "BYTES_A_ROW", 10**12)
            monkeypatch.setattr(parquet, "BATCH_CELLS", 3000)
            monkeypatch.setattr(source, "BLOCK_SIZE", 3000)
            monkeypatch.setattr(storage, "READ_SIZE", 1500)
        return path

    return made
