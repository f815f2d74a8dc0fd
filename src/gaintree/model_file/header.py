"""Writes and reads everything in a model file but its nodes."""

import math
from typing import Any

from gaintree import limits
from gaintree.cells.frame import BLANK
from gaintree.model_file.fields import INFINITIES, Record, require
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Certificate, Halt, Method
from gaintree.tree.schema import Column, Kind, Notation, Schema, Value


def column_record(column: Column) -> dict[str, Any]:
    record = {
        "name": column.name,
        "kind": column.kind.value,
        "categories": list(map(_category_record, column.categories)) or None,
        "spellings": {text: int(code) for text, code in sorted(column.spellings.items())} or None,
        "decimal": column.notation.decimal,
        "day_first": column.notation.day_first,
    }
    return {key: value for key, value in record.items() if value is not None}


def read_schema(document: Record) -> Schema:
    target = _read_column(Record(document.take("target", dict), "the target"))
    require(target.kind is not Kind.DATE, "its target is a date")
    require(
        target.numeric or 1 <= len(target.categories) <= limits.MAX_CLASSES,
        f"it does not have from 1 to {limits.MAX_CLASSES:,} classes",
    )
    records, inputs = document.items("columns", dict), document.items("inputs", str)
    require(
        max(len(records), len(inputs)) <= limits.MAX_COLUMNS,
        f"it has more than {limits.MAX_COLUMNS:,} columns",
    )
    columns = [_read_column(Record(each, f"column {index}")) for index, each in enumerate(records)]
    names = {column.name for column in columns}
    require(len(names) == len(columns), "two of its columns have one name")
    require(len(set(inputs)) == len(inputs), "two of its inputs have one name")
    require(names <= set(inputs), "a column is not among its inputs")
    return Schema(tuple(columns), target, tuple(inputs))


def _read_column(record: Record) -> Column:
    place = record.place
    name, kind = record.take("name", str), record.take("kind", str)
    require(kind in list(Kind), f"{place} is of an unknown kind")
    values = record.items("categories", str, int, float, bool, dict, default=[])
    require(kind == Kind.CATEGORY or not values, f"{place} is ordered, but has categories")
    require(
        len(values) <= limits.MAX_CATEGORIES,
        f"{place} has more than {limits.MAX_CATEGORIES:,} categories",
    )
    categories = tuple(_read_category(value, place) for value in values)
    # As text, since a set takes quadratic time on numbers that were chosen to collide.
    require(len(set(map(repr, categories))) == len(values), f"{place} has a category twice")
    spellings = record.take("spellings", dict, default={})
    codes = range(len(values)) if kind == Kind.CATEGORY else [BLANK]
    require(
        all(type(code) is int and code in codes for code in spellings.values()),
        f"a spelling in {place} does not point to a category",
    )
    notation = Notation(
        record.take("decimal", str, default=None), record.take("day_first", bool, default=None)
    )
    require(notation.decimal in (None, ".", ","), f"{place} has an unknown decimal mark")
    record.finish()
    return Column(name, Kind(kind), categories, spellings, notation)


def _category_record(value: Value) -> Value | dict[str, str]:
    return {"number": str(value)} if isinstance(value, float) and math.isinf(value) else value


def _read_category(value: Value | dict[str, Any], place: str) -> Value:
    if not isinstance(value, dict):
        return value
    record = Record(value, f"a category of {place}")
    word = record.take("number", str)
    record.finish()
    require(word in INFINITIES, f"{record.place} is not a number")
    return INFINITIES[word]


def method_record(method: Method) -> dict[str, str]:
    return {"impurity": method.impurity, "score": method.score, "rule": method.rule}


def read_method(document: Record) -> Method:
    record = Record(document.take("method", dict), "the method")
    impurity, score, rule = (record.take(key, str) for key in ("impurity", "score", "rule"))
    criteria = {each.words: each for each in Criterion}
    method = Method(criteria.get(impurity, Criterion.ENTROPY), score, rule)
    record.finish()
    return method


def certificate_record(certificate: Certificate) -> dict[str, Any]:
    return {
        "proven": bool(certificate.proven),
        "errors": float(certificate.errors),
        "lower_bound": float(certificate.lower_bound),
        "leaves_lower_bound": int(certificate.leaves_lower_bound),
        "halt": certificate.halt,
    }


def read_certificate(document: Record) -> Certificate | None:
    fields = document.take("certificate", dict, type(None))
    if fields is None:
        return None
    record = Record(fields, "the certificate")
    halt = record.take("halt", str, type(None))
    require(halt in (None, *Halt), "its search was halted for an unknown reason")
    certificate = Certificate(
        record.take("proven", bool),
        record.amount("errors"),
        record.amount("lower_bound"),
        int(record.amount("leaves_lower_bound")),
        halt and Halt(halt),
    )
    record.finish()
    return certificate
