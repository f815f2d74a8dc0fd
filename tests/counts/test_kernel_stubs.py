"""mypy checks a kernel's callers against its stub, so the stub must say what the kernel takes."""

import ast
import re
from pathlib import Path

import pytest

import gaintree

PACKAGE = Path(gaintree.__file__).parent
KERNELS = sorted(PACKAGE.rglob("*_kernel.py"))


def parameters(path):
    """Of each function and method, by name."""
    found = {}
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        owner, members = (node.name, node.body) if isinstance(node, ast.ClassDef) else ("", [node])
        for each in members:
            if isinstance(each, ast.FunctionDef):
                found[owner, each.name] = [argument.arg for argument in each.args.args]
    return found


@pytest.fixture(scope="module")
def imported():
    """The kernels that plain Python imports."""
    names = set()
    for path in set(PACKAGE.rglob("*.py")) - set(KERNELS):
        imports = re.findall(r"from (gaintree[\w.]*) import (.*)", path.read_text(encoding="utf-8"))
        for module, members in imports:
            names |= {module, *(f"{module}.{name}" for name in re.findall(r"\w+", members))}
    return names


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stub_matches_its_kernel(kernel, imported):
    stub = kernel.with_suffix(".pyi")
    module = ".".join(kernel.relative_to(PACKAGE.parent).with_suffix("").parts)
    assert stub.exists() == (module in imported)
    if stub.exists():
        assert parameters(stub).items() <= parameters(kernel).items()
