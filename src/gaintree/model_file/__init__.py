"""Saves and loads a model as versioned JSON, as `docs/internals/model-file.md` describes it.

The kernels run without bounds checks, so `load` proves everything that they rely on.
"""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, Final, NamedTuple, NoReturn

import msgspec

from gaintree import limits
from gaintree.errors import DamagedModel, GaintreeError, require, unmerged
from gaintree.model_file import header, layout, migrations
from gaintree.model_file.read_nodes import read_tree
from gaintree.model_file.write_nodes import node_records
from gaintree.support.atomic import FilePath, replacing
from gaintree.targets.kinds import kind_named
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Certificate, Method
from gaintree.tree.origin import Origin
from gaintree.tree.privacy import without_unused_values
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

FORMAT = "gaintree"
VERSION: Final = 6
CRITERIA = {criterion.words: criterion for criterion in Criterion}
ONE_ITEM_A_LINE = ("notices", "columns", "nodes")
LINES_A_WRITE = 1000
BYTES_A_READ = 1 << 20


class Contents(NamedTuple):
    """What a model file holds, in the order of the fields of Model."""

    schema: Schema
    tree: Tree
    algorithm: str
    notices: tuple[str, ...]
    certificate: Certificate | None
    options: Mapping[str, Any]
    origin: Origin | None


def save(path: FilePath, model: Contents) -> None:
    with replacing(path, "wb") as file:
        file.writelines(_encoded(model))


def text_of(model: Contents) -> str:
    """The JSON that `save` writes."""
    return b"".join(_encoded(model)).decode()


def load(path: FilePath) -> Contents:
    name = repr(os.fspath(path))
    try:
        document = _parse(_read(path, name))
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise GaintreeError(f"{name} is not a gaintree model. Save one with 'fit -o'.")
        version = document.get("version")
        if type(version) is int and version > VERSION:
            raise GaintreeError(
                f"{name} was saved by a newer gaintree, in format version {version}, "
                f"and this one reads up to version {VERSION}. Upgrade gaintree."
            )
        return _contents(document)
    except (DamagedModel, msgspec.ValidationError) as damage:
        raise GaintreeError(
            f"{name} is damaged, or is not a gaintree model: {damage}. Save the model again."
        ) from None
    except UnicodeEncodeError:
        raise GaintreeError(
            f"{name} is damaged: it holds half of a surrogate pair, which is not text. "
            "Save the model again."
        ) from None
    except MemoryError:
        raise GaintreeError(f"There is not enough memory to load {name}.") from None


def _encoded(model: Contents) -> Iterator[bytes]:
    size = 0
    for text in _pieces(_document(model)):
        # A lone surrogate has no UTF-8, and its backslash escape is also JSON's.
        piece = text.encode("utf-8", "backslashreplace")
        size += len(piece)
        if size > limits.MAX_MODEL_BYTES:
            raise GaintreeError(
                f"This model would pass {_size_limit()}. "
                "Learn a smaller tree, with `max_depth` or `max_leaves`."
            )
        yield piece


def _document(model: Contents) -> dict[str, Any]:
    schema, tree, notices = without_unused_values(model.schema, model.tree, model.notices)
    method = tree.method
    header_type = layout.header_type(type(schema.target))
    saved = header_type(
        format=FORMAT,
        version=VERSION,
        algorithm=model.algorithm,  # type: ignore[arg-type]
        options=header.saved_options(model.options),
        notices=list(map(header.saved_notice, unmerged(notices))),
        certificate=layout.SavedCertificate(**vars(model.certificate))
        if model.certificate
        else None,
        method=layout.SavedMethod(method.impurity, method.score, method.rule),  # type: ignore[arg-type]
        estimation=layout.SavedEstimation(**vars(tree.estimation)),
        decision=header.saved_decision(tree.decision),
        inputs=list(schema.inputs),
        columns=list(map(header.saved_column, schema.columns)),
        fresh=not tree.searched,
        tested=tree.is_tested,
        origin=header.saved_origin(model.origin) if model.origin else None,
        **header.saved_target(schema.target),
    )
    plain = msgspec.to_builtins(saved, enc_hook=lambda scalar: scalar.item())  # NumPy's
    # Read back, so that no header is written that would not open, and 1 and 1.0 are saved alike.
    return msgspec.to_builtins(msgspec.convert(plain, header_type)) | {"nodes": node_records(tree)}


def _contents(document: dict[str, Any]) -> Contents:
    version = document.get("version")
    require(type(version) is int and version >= 1, "its version is not one that ever existed")
    if version == 1:
        document = migrations.from_format_1(document)
    if document["version"] == 2:
        document = migrations.from_format_2(document)
    if document["version"] == 3:
        document = migrations.from_format_3(document)
    if document["version"] == 4:
        document = migrations.from_format_4(document)
    if document["version"] == 5:
        document = migrations.from_format_5(document)
    nodes = document.pop("nodes", None)
    kind = kind_named(document.get("predicts"))
    require(kind, "it does not say what it predicts, or says something that is not known")
    assert kind
    saved = msgspec.convert(document, layout.header_type(kind.target_type))
    schema = header.read_schema(saved, kind.target_type)
    method = Method(CRITERIA[saved.method.impurity], saved.method.score, saved.method.rule)
    require((method.score + method.rule).isprintable(), "its method is not plain text")
    require(method.criterion in schema.target.criteria, "its impurity does not suit its target")
    decision = header.read_decision(saved.decision, schema)
    tree = replace(
        read_tree(nodes, schema, method, has_estimates=version != 1),
        estimation=header.read_estimation(saved, schema),
        decision=decision,
        searched=0 if saved.fresh else len(schema.columns),
        is_tested=saved.tested,
    )
    tree = migrations.with_population(tree, saved.options)
    notices = list(map(header.read_notice, saved.notices))
    if version == 1:
        tree, more = migrations.completed_format_1(tree)
        notices += more
    return Contents(
        schema,
        tree,
        saved.algorithm,
        tuple(notices),
        Certificate(**msgspec.structs.asdict(saved.certificate)) if saved.certificate else None,
        header.read_options(saved.options),
        header.read_origin(saved.origin) if saved.origin else None,
    )


def _pieces(document: dict[str, Any]) -> Iterator[str]:
    """The document as pieces of JSON text, with each node, column and notice on its own line."""
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False).encode
    for index, (key, value) in enumerate(document.items()):
        yield f'{"," if index else "{"}\n "{key}": '
        if key not in ONE_ITEM_A_LINE:
            yield encode(value)
            continue
        lines, opening = map(encode, value), "[\n  "
        while batch := list(islice(lines, LINES_A_WRITE)):
            yield opening + ",\n  ".join(batch)
            opening = ",\n  "
        yield "[]" if opening.startswith("[") else "\n ]"
    yield "\n}\n"


def _read(path: FilePath, name: str) -> bytearray:
    content = bytearray()
    try:
        with open(os.path.expanduser(path), "rb") as file:
            stated_size = os.fstat(file.fileno()).st_size  # a pipe states none
            while max(stated_size, len(content)) <= limits.MAX_MODEL_BYTES:
                if not (chunk := file.read(BYTES_A_READ)):
                    return content
                content += chunk
    except OSError as error:
        raise GaintreeError(f"Cannot read the model {name}: {error.strerror}.") from error
    raise GaintreeError(f"{name} is larger than {_size_limit()}.")


def _parse(content: bytearray) -> Any:
    try:
        return json.loads(content, parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        raise DamagedModel(f"it is not valid JSON at line {error.lineno}") from None
    except UnicodeDecodeError:
        raise DamagedModel("it is not text") from None
    except ValueError:
        raise DamagedModel("it holds a number with too many digits") from None
    except RecursionError:
        raise DamagedModel("its JSON is nested too deeply") from None


def _refuse_constant(word: str) -> NoReturn:
    raise DamagedModel(f"it holds {word}, which is not a JSON number")


def _size_limit() -> str:
    return f"the limit of {limits.MAX_MODEL_BYTES / 2**20:g} MiB for a model file"
