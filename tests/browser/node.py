"""Runs the browser's modules in Node.js."""

import json
import shutil
import subprocess

import msgspec
import pytest

from gaintree.render.browser.linking import linked


def in_node(module, function, argument):
    """What a JavaScript function returns, which may use all that a module defines."""
    if not shutil.which("node"):
        pytest.skip("Node.js is absent")
    call = f"({function})({msgspec.json.encode(argument).decode()})"
    script = f"{linked(module)}\nconsole.log(JSON.stringify({call}));"
    command = ["node", "--input-type=module"]
    done = subprocess.run(command, input=script.encode(), capture_output=True, check=False)
    assert not done.returncode, done.stderr.decode()[-2000:]
    return json.loads(done.stdout)
