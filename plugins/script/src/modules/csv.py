# ruff: noqa: F821 (builtins.rs has _parse_csv and _format_csv)
"""The usual part of `csv`. A reader also takes a whole text."""

from typing import Any

QUOTE_MINIMAL = 0
QUOTE_ALL = 1


def reader(lines: Any, delimiter: str = ",", quotechar: str = '"') -> Any:
    if not isinstance(lines, str):
        lines = "".join(
            [line if line.endswith(("\n", "\r")) else line + "\n" for line in lines]
        )
    return iter(_parse_csv(lines, delimiter, quotechar))


class DictReader:
    def __init__(
        self,
        lines: Any,
        fieldnames: list[str] | None = None,
        restkey: str | None = None,
        restval: Any = None,
        **dialect: str,
    ) -> None:
        rows = reader(lines, **dialect)
        names = next(rows, None) if fieldnames is None else fieldnames
        records = []
        for row in rows:
            record = dict(zip(names, row))
            if len(row) > len(names):
                record[restkey] = row[len(names) :]
            for name in names[len(row) :]:
                record[name] = restval
            records.append(record)
        self.fieldnames = names
        self._records = iter(records)

    def __iter__(self) -> Any:
        return self._records

    def __next__(self) -> dict[str, Any]:
        return next(self._records)


class writer:
    def __init__(
        self,
        file: Any,
        delimiter: str = ",",
        quotechar: str = '"',
        lineterminator: str = "\r\n",
        quoting: int = QUOTE_MINIMAL,
    ) -> None:
        self._file = file
        self._dialect = (delimiter, quotechar, quoting == QUOTE_ALL)
        self._line_end = lineterminator

    def writerow(self, row: Any) -> None:
        fields = ["" if field is None else str(field) for field in row]
        line = _format_csv(fields, *self._dialect) if fields else ""
        self._file.write(line + self._line_end)

    def writerows(self, rows: Any) -> None:
        for row in rows:
            self.writerow(row)


class DictWriter:
    def __init__(
        self,
        file: Any,
        fieldnames: Any,
        restval: Any = "",
        extrasaction: str = "raise",
        **dialect: Any,
    ) -> None:
        self.fieldnames = list(fieldnames)
        self._writer = writer(file, **dialect)
        self._missing = restval
        self._is_strict = extrasaction == "raise"

    def writeheader(self) -> None:
        self._writer.writerow(self.fieldnames)

    def writerow(self, record: dict[str, Any]) -> None:
        extra = set(record) - set(self.fieldnames)
        if extra and self._is_strict:
            raise ValueError(f"fieldnames lacks {list(extra)}")
        self._writer.writerow(
            [record.get(name, self._missing) for name in self.fieldnames]
        )

    def writerows(self, records: Any) -> None:
        for record in records:
            self.writerow(record)
