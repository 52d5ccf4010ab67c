"""Files and frames as matrices, and labels back into files."""

from ._cells import as_text, tidy_or_missing
from ._coders import CategoryCoder
from ._encoder import Block, LeftOutWarning, TableEncoder, describe_left_out
from ._features import find_data_rows, read_features
from ._files import (
    check_table_output,
    check_writable,
    is_table_name,
    read_sheet,
    staged,
    write_sheet,
)
from ._frames import to_polars
from ._kinds import IDENTIFIER
from ._results import (
    STATUSES,
    SUGGESTED,
    Tally,
    counts_by_class,
    earlier_results,
    require_free_names,
    result_columns,
    result_names,
    spread_rows,
    tally,
)
from ._sheet import ReadOptions, Sheet, counted, listed, name_key
from ._target import LabelRule, count_spellings, spell_as

__all__ = [
    "IDENTIFIER",
    "STATUSES",
    "SUGGESTED",
    "Block",
    "CategoryCoder",
    "LabelRule",
    "LeftOutWarning",
    "ReadOptions",
    "Sheet",
    "TableEncoder",
    "Tally",
    "as_text",
    "check_table_output",
    "check_writable",
    "count_spellings",
    "counted",
    "counts_by_class",
    "describe_left_out",
    "earlier_results",
    "find_data_rows",
    "is_table_name",
    "listed",
    "name_key",
    "read_features",
    "read_sheet",
    "require_free_names",
    "result_columns",
    "result_names",
    "spell_as",
    "spread_rows",
    "staged",
    "tally",
    "tidy_or_missing",
    "to_polars",
    "write_sheet",
]
