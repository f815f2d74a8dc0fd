"""Prints pip constraints that hold each dependency at the lowest version that is allowed."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
optional = [each for name in ("sklearn", "png", "stats", "widget") for each in extras[name]]
for requirement in [*project["dependencies"], *optional]:
    bounded = re.fullmatch(r"([\w-]+)>=([\d.]+)(?:;.*)?", requirement)
    assert bounded, f"{requirement} has no lowest version"
    print("==".join(bounded.groups()))
