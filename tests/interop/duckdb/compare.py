"""Saves random tables in each format, and checks enclos's answers and exports against DuckDB's."""

import csv
import datetime
import gzip
import json
import math
import os
import random
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import duckdb
import openpyxl
import polars
import pyarrow
import pyarrow.parquet

Rows = Sequence[Sequence[Any]]

ROWS = 12_000
WORDS = [
    "north",
    "Zoé",
    "a,b",
    "a;b",
    'say "hi"',
    "two\nlines",
    "東京",
    "O'Neil",
    "x\ty",
    "😀",
]
# Each means the same in both dialects.
QUERIES = [
    "SELECT * FROM {} ORDER BY id",
    "SELECT word, count(*), count(amount), sum(amount), avg(units), min(day), max(code) FROM {} GROUP BY 1 ORDER BY 1 NULLS FIRST",
    "SELECT paid, median(amount), stddev(amount), count(DISTINCT code) FROM {} GROUP BY 1 ORDER BY 1 NULLS FIRST",
    "SELECT id, sum(units) OVER (ORDER BY id) FROM {} WHERE day >= '2024-06-01' AND amount < 0 AND paid ORDER BY id",
    "SELECT count(*), sum(a.amount - b.amount) FROM {0} a JOIN {0} b ON a.id = b.units WHERE b.code LIKE '0%'",
]
NESTED = "SELECT id, extra ->> '$.city', extra ->> '$.tags[1]', json_array_length(extra, '$.tags') FROM {} ORDER BY id"


class Enclos:
    def __init__(self, folder: Path) -> None:
        command = [
            os.environ["ENCLOS"],
            "serve",
            "--rw",
            str(folder),
            "--no-history",
            "--no-store",
        ]
        limits = ["--timeout", "5m", "--max-rows", "20000", "--max-chars", "1000000"]
        self.process = subprocess.Popen(
            command + limits,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        client = {"name": "compare", "version": "1"}
        self.request(
            "initialize",
            {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client},
        )

    def request(self, method: str, params: dict[str, Any]) -> Any:
        print(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
            file=self.process.stdin,
            flush=True,
        )
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, tool: str, **arguments: str) -> Any:
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        text = result["content"][0]["text"]
        if result.get("isError") or "notice" in json.loads(text):
            sys.exit(f"{arguments}: {text[-1000:]}")
        return json.loads(text)


def generate(chance: random.Random) -> pyarrow.Table:
    def row(number: int) -> dict[str, Any]:
        values = {
            "word": chance.choice(WORDS),
            "units": chance.randint(-50, 20_000),
            "amount": round(chance.uniform(-1, 3) * 10 ** chance.randint(0, 7), 2),
            "day": datetime.date(2023, 1, 1)
            + datetime.timedelta(chance.randint(0, 999)),
            "code": f"{chance.randint(0, 99_999):05}",
            "paid": chance.random() < 0.5,
            "extra": {
                "city": chance.choice([*WORDS, None]),
                "tags": chance.sample(WORDS, chance.randint(0, 3)),
            },
        }
        return {"id": number} | {
            name: None if chance.random() < 0.1 else value
            for name, value in values.items()
        }

    return pyarrow.Table.from_pylist([row(number) for number in range(1, ROWS + 1)])


def in_german(value: object) -> object:
    match value:
        case float():
            return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))
        case datetime.date():
            return f"{value:%d.%m.%Y}"
    return value


def save(table: pyarrow.Table, folder: Path) -> Iterator[str]:
    """Gives each file's name in FROM."""
    frame, rows = (
        polars.from_arrow(table),
        [list(row.values()) for row in table.to_pylist()],
    )
    is_flat = "extra" not in table.column_names
    for name in ["duckdb.parquet", "duckdb.jsonl.gz"] + ["duckdb.csv"] * is_flat:
        duckdb.sql(f"COPY (FROM frame) TO '{folder / name}'")
        yield name
    frame.write_parquet(folder / "polars.parquet", row_group_size=5000)
    frame.write_json(folder / "polars.json")
    pyarrow.parquet.write_table(
        table,
        folder / "pyarrow.parquet",
        data_page_version="2.0",
        data_page_size=2000,
        compression="zstd",
    )
    yield from ["polars.parquet", "polars.json", "pyarrow.parquet"]
    if not is_flat:
        return
    frame.write_csv(folder / "polars.tsv", separator="\t")
    with gzip.open(
        folder / "german.csv.gz", "wt", encoding="utf-16", newline=""
    ) as file:
        csv.writer(file, delimiter=";").writerows(
            [table.column_names] + [map(in_german, row) for row in rows]
        )
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [table.column_names, *rows]:
        sheet.append(row)
    book.save(folder / "openpyxl.xlsx")
    yield from ["polars.tsv", "german.csv.gz", "openpyxl.xlsx"]


def is_same(ours: Any, theirs: Any) -> bool:
    if isinstance(theirs, float) and isinstance(ours, int | float):
        return math.isclose(ours, theirs, rel_tol=1e-11)
    return ours == (theirs.isoformat() if isinstance(theirs, datetime.date) else theirs)


def compare(what: str, ours: Rows, theirs: Rows) -> None:
    if len(ours) != len(theirs) or not theirs:
        sys.exit(f"{what}: {len(ours)} rows, but DuckDB has {len(theirs)}")
    for one, other in zip(ours, theirs, strict=True):
        if len(one) != len(other) or not all(map(is_same, one, other)):
            sys.exit(f"{what}: {one}, but DuckDB has {other}")


def check(seed: int, folder: Path, enclos: Enclos) -> int:
    nested = generate(random.Random(seed))
    flat, count = nested.drop_columns("extra"), 0
    duckdb.register("flat", flat)
    duckdb.register(
        "nested", duckdb.from_arrow(nested).project("id, to_json(extra) AS extra")
    )
    for table, truth, queries in [
        (nested, "nested", [NESTED]),
        (flat, "flat", QUERIES),
    ]:
        for name in save(table, folder):
            for query in queries:
                ours = enclos.call("query_data", query=query.format(f'"{name}"'))[
                    "rows"
                ]
                compare(
                    f"seed {seed}, {name}, {query}",
                    ours,
                    duckdb.sql(query.format(truth)).fetchall(),
                )
                count += 1
    for extension in ["csv", "tsv", "json", "jsonl", "xlsx"]:
        path = folder / f"export-{seed}.{extension}"
        enclos.call(
            "export_query", query=QUERIES[0].format('"duckdb.parquet"'), path=str(path)
        )
        if extension == "xlsx":
            ours = list(openpyxl.load_workbook(path).active.values)[1:]
        else:
            ours = duckdb.sql(
                f"SELECT * REPLACE (day::TEXT AS day) FROM '{path}'"
            ).fetchall()
        compare(
            f"seed {seed}, {path.name}",
            ours,
            duckdb.sql(QUERIES[0].format("flat")).fetchall(),
        )
        count += 1
    return count


def main() -> None:
    folder, seeds = Path(sys.argv[1]), [int(seed) for seed in sys.argv[2:]] or [1, 2]
    enclos = Enclos(folder)
    count = sum(check(seed, folder, enclos) for seed in seeds)
    enclos.process.communicate()
    print(f"{count} answers and exports agree with DuckDB {duckdb.__version__}")


main()
