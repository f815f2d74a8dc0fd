"""What SQLite and DuckDB files share: the meaning of `query`, and the errors that it can get."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from gaintree.errors import Cure, GaintreeError, nearest_name
from gaintree.read.files.storage import InputFile

QUERY = "--query (query= in Python)"
MOST_NAMED_TABLES = 100


@dataclass(frozen=True)
class Catalog:
    """The tables and the views of a database file."""

    file: InputFile
    sql_names: Mapping[str, str]  # for each one's name, that name as SQL
    views: Collection[str]

    @property
    def names(self) -> list[str]:
        return sorted(self.sql_names, key=str.casefold)

    def statement(self) -> str:
        """The SQL that the option `query` asks for, or else that for the file's only table."""
        query = self.file.options.query
        if query is None:
            return self._all_of(self._only_table())
        if not isinstance(query, str) or not query.strip():
            raise GaintreeError(f"{QUERY} takes SQL or a table's name, not {query!r}.")
        for name in self.sql_names:
            if name.casefold() == query.strip().casefold():
                return self._all_of(query if query in self.sql_names else name)
        if query.replace(".", "_").isidentifier():
            nearest = nearest_name(query, self.sql_names)
            hint = "" if nearest is None else f" Did you mean {nearest!r}?"
            raise self._error(f"There is no table {query!r} in {self.file.label}.{hint}")
        return query

    def failed(self, engines_words: object) -> GaintreeError:
        words = " ".join(str(engines_words).split("\n\n")[0].split())  # without any copy of the SQL
        stop = "" if words.endswith((".", "?", "!")) else "."
        return self._error(f"The query failed on {self.file.label}: {words}{stop}")

    def not_a_query(self) -> GaintreeError:
        return self._error(
            f"{QUERY} takes one SELECT, or a table's name. {self.file.label} is only read."
        )

    def _all_of(self, name: str) -> str:
        return f"SELECT * FROM {self.sql_names[name]}"

    def _only_table(self) -> str:
        tables = [name for name in self.sql_names if name not in self.views] or [*self.views]
        if not tables:
            raise GaintreeError(f"There is no table in {self.file.label}.")
        if len(tables) > 1:
            raise self._error(f"Name a table of {self.file.label} in {QUERY}, or give that SQL.")
        if len(self.sql_names) > 1:
            self.file.note(f"Read the only table, {tables[0]!r}. {QUERY} can name a view.")
        return tables[0]

    def _error(self, message: str) -> GaintreeError:
        """An error that lists the tables, and offers each as a cure."""
        names = self.names[:MOST_NAMED_TABLES]
        n_more = len(self.sql_names) - len(names)
        listed = ", ".join(map(repr, names)) + (f" and {n_more:,} more" if n_more else "")
        return GaintreeError(
            f"{message} Its tables: {listed or 'none'}.",
            cures=[Cure(f"Read the table {name}", {"query": name}) for name in names],
        )
