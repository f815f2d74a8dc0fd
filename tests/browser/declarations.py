"""Writes the types that the browser code is checked against, from the Structs that it is sent.

`make lint` runs this before the type checker, so they are never committed and never stale.
"""

import json
from pathlib import Path

from msgspec import inspect

import gaintree.render.browser
from gaintree.render.view.records import CurvesView, ReportView, SizeView, TreeView, WorksheetView
from gaintree.studio.answers import Answer
from gaintree.studio.requests import Message, Request

FOLDER = Path(gaintree.render.browser.__file__).parent
HEADING = "// Written by tests/browser/declarations.py from the Python types, which explain them.\n"
SIMPLE = {
    inspect.BoolType: "boolean",
    inspect.IntType: "number",
    inspect.FloatType: "number",
    inspect.StrType: "string",
    inspect.BytesType: "string",
    inspect.NoneType: "null",
}


class Declarations:
    """The TypeScript interfaces of some Structs, and of all those that they hold."""

    def __init__(self, roots, imported=()):
        """`roots` has types by their names. The `imported` Structs are declared in view.d.ts."""
        self.classes, self.interfaces = {}, {}
        for each in imported:
            name = each.__name__
            self.classes[name] = each
            self.interfaces[name] = f'import type {{ {name} }} from "./view.js";\n'
        for name, root in roots.items():
            members = self.name_of(inspect.type_info(root))
            self.interfaces.setdefault(name, f"export type {name} = {members};\n")

    def __str__(self):
        return "\n".join([HEADING, *(text for _, text in sorted(self.interfaces.items()))])

    def name_of(self, kind):
        """A type as TypeScript writes it. A Struct is declared when it is first met."""
        match kind:
            case inspect.StructType():
                return self.declared(kind)
            case inspect.UnionType():
                return " | ".join(dict.fromkeys(map(self.name_of, kind.types)))
            case inspect.LiteralType():
                return " | ".join(map(json.dumps, kind.values))
            case inspect.EnumType():
                return " | ".join(json.dumps(member.value) for member in kind.cls)
            case inspect.ListType() | inspect.VarTupleType():
                item = self.name_of(kind.item_type)
                return f"({item})[]" if " | " in item else f"{item}[]"
            case inspect.TupleType():
                return f"[{', '.join(map(self.name_of, kind.item_types))}]"
            case inspect.Metadata():
                return self.name_of(kind.type)
            case inspect.NamedTupleType():
                return self.as_array(kind)
            case inspect.DictType():
                return f"Record<{self.name_of(kind.key_type)}, {self.name_of(kind.value_type)}>"
        return SIMPLE[type(kind)]

    def as_array(self, kind):
        fields = (f"{field.encode_name}: {self.name_of(field.type)}" for field in kind.fields)
        return f"[{', '.join(fields)}]"

    def declared(self, kind):
        name = kind.cls.__name__
        if name in self.classes:
            assert self.classes[name] is kind.cls, f"Two Structs are called {name}."
            return name
        self.classes[name] = kind.cls
        if kind.array_like:
            self.interfaces[name] = f"export type {name} = {self.as_array(kind)};\n"
            return name
        lines = [f"  {kind.tag_field}: {json.dumps(kind.tag)};"] if kind.tag_field else []
        for field in kind.fields:
            omits = kind.cls.__struct_config__.omit_defaults or issubclass(kind.cls, Message)
            may_be_left_out = omits and not field.required
            mark = "?" if may_be_left_out else ""
            lines.append(f"  {field.encode_name}{mark}: {self.name_of(field.type)};")
        self.interfaces[name] = "\n".join([f"export interface {name} {{", *lines, "}\n"])
        return name


if __name__ == "__main__":
    view = Declarations({"ReportView": ReportView, "WorksheetView": WorksheetView})
    protocol = Declarations(
        {"Request": Request, "Answer": Answer},
        imported=[TreeView, SizeView, CurvesView, WorksheetView],
    )
    (FOLDER / "view.d.ts").write_text(str(view), encoding="utf-8")
    (FOLDER / "protocol.d.ts").write_text(str(protocol), encoding="utf-8")
