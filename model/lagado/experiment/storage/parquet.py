"""Tables on disk, which need not fit in memory."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from lagado.errors import InputError
from lagado.experiment import names

_ROW_GROUP_CELLS = 2**20


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{path}: it is missing. The command that made it will make it again.") from None
    except PermissionError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}.") from None
    except (OSError, pa.ArrowInvalid):
        raise InputError(
            f"{path}: it is damaged. Delete it, and the command that made it will make it again."
        ) from None


def read_schema(path: Path) -> pa.Schema:
    with _reading(path):
        return pq.read_schema(path)


def row_groups(path: Path, columns: list[str] | None = None) -> Iterator[pa.Table]:
    with _reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        for group in range(file.num_row_groups):
            yield file.read_row_group(group, columns)


def read_table(path: Path, filters: Any = None) -> pa.Table:
    with _reading(path):
        return pq.read_table(path, filters=filters, partitioning=None, page_checksum_verification=True)


def read_frame(path: Path) -> pd.DataFrame:
    table = read_table(path)
    frame = table.to_pandas()
    for field in table.schema:
        if field.metadata == names.LITERALS:
            codes, texts = frame[field.name].factorize()
            frame[field.name] = pd.Series(map(names.from_literal, texts), dtype=object).to_numpy()[codes]
    return frame


def common_schema(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """Cells can differ in their groups, their classes' parameters and the type of their agents' names."""
    fields: dict[str, pa.Field] = {}
    for schema in schemas:
        for field in schema:
            if not fields.setdefault(field.name, field).equals(field, check_metadata=True):
                mixed_names = pa.field(field.name, pa.string(), metadata=names.LITERALS)
                fields[field.name] = (
                    mixed_names if field.name in names.COLUMNS else field.with_type(pa.float64())
                )
    return pa.schema(fields.values())


def write(path: Path, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    """In row groups of one size, so that the file does not depend on how the work was cut up."""
    size = _ROW_GROUP_CELLS // len(schema)
    repetitive = [field.name for field in schema if field.type != pa.float64()]
    with pq.ParquetWriter(
        path, schema, use_dictionary=repetitive, write_statistics=["cell", "trial"], write_page_checksum=True
    ) as writer:
        held: list[pa.Table] = []
        rows = 0
        for table in tables:
            held.append(_conformed(table, schema))
            rows += len(table)
            while rows >= size:
                joined = pa.concat_tables(held)
                writer.write_table(joined.slice(0, size).combine_chunks())
                held, rows = [joined.slice(size)], rows - size
        if rows:
            writer.write_table(pa.concat_tables(held).combine_chunks())


def _conformed(table: pa.Table, schema: pa.Schema) -> pa.Table:
    if table.schema.equals(schema, check_metadata=True):
        return table
    columns = dict(zip(table.column_names, table.columns, strict=True))
    for field in schema:
        if field.name not in columns:
            columns[field.name] = pa.nulls(len(table), field.type)
        elif field.metadata == names.LITERALS != table.field(field.name).metadata:
            coded = columns[field.name].combine_chunks().dictionary_encode()
            texts = pa.array(map(names.literal, coded.dictionary.to_pylist()), pa.string())
            columns[field.name] = texts.take(coded.indices)
    return pa.table(columns, schema=schema)
