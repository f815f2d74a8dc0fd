"""Run by a clean install with no extras, on any platform: it does the main job from end to end."""

import importlib
import importlib.machinery
import importlib.util
import json
import os
import pkgutil
import shutil
import subprocess
import sys
import tempfile
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import gaintree

FORMATS = ["text", "dict", "rules", "svg", "html", "dot", "mermaid", "sql", "python", "pmml"]


def check_package() -> None:
    package = Path(gaintree.__file__).parent
    assert package.is_relative_to(sys.prefix), package
    assert (package / "py.typed").exists()
    assert not any(map(importlib.util.find_spec, ["pandas", "polars", "pyarrow", "sklearn"]))
    modules = pkgutil.walk_packages([str(package)], "gaintree.")
    kernels = [each.name for each in modules if each.name.endswith("_kernel")]
    assert kernels
    for kernel in map(importlib.import_module, kernels):
        assert isinstance(kernel.__loader__, importlib.machinery.ExtensionFileLoader), kernel


def run(line: str) -> bytes:
    output = subprocess.check_output([shutil.which("gaintree") or "gaintree", *line.split()])
    assert output and b"\r" not in output, line
    return output


def check_main_job() -> None:
    run("--version")
    run("fit purchase.txt -o model.json --report tree.html")
    run("predict model.json purchase.txt --proba --explain --node")
    run("segments model.json purchase.txt")
    for algorithm in ("c4.5", "cart", "compact", "optimal"):
        run(f"evaluate weather.nominal.csv --folds 3 --algorithm {algorithm}")
    for format in FORMATS:
        run(f"export model.json --format {format}")
    tree = {"no surfacing": {0: "no", 1: {"flippers": {0: "no", 1: "yes"}}}}
    assert gaintree.learn("fish.csv").to_dict() == tree
    row = ["36-55", "master's", "high", "single"]
    assert gaintree.load("model.json").predict_one(row) == "will buy"


def check_studio() -> None:
    """Gets the page from the real server, and takes a step as the page would."""
    command = [sys.executable, "-m", "gaintree", "studio", "weather.nominal.csv", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as studio:
        try:
            address = urlsplit(studio.stdout.readline().strip())
            connection = HTTPConnection(address.netloc, timeout=60)
            connection.request("GET", f"/?{address.query}")
            assert b"get_state" in connection.getresponse().read()
            headers = {"Authorization": f"Bearer {parse_qs(address.query)['token'][0]}"}
            for request in (
                {"type": "prune", "node": 3, "revision": 0},
                {"type": "save", "revision": 1},
            ):
                connection.request("POST", "/request", json.dumps(request), headers)
                assert json.load(connection.getresponse())["type"] == "state"
            connection.close()
        finally:
            studio.terminate()
    assert gaintree.load("weather-tree.json").n_leaves == 4


check_package()
with tempfile.TemporaryDirectory() as folder:
    shutil.copytree(Path(__file__).parent.parent / "examples", folder, dirs_exist_ok=True)
    os.chdir(folder)
    try:
        check_main_job()
        check_studio()
    finally:
        os.chdir(sys.prefix)  # Windows cannot remove the working folder
print("The installed gaintree does its main job.")
