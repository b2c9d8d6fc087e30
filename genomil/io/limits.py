"""How much input is accepted. Each limit is far above real use; docs/inputs.md lists them."""

from genomil.core.errors import InputError

UPLOAD_BYTES = 2 * 2**30
UNPACKED_BYTES = 32 * 2**30
# Real mutation files unpack to under 50 times their size.
EXPANSION = 500
ALWAYS_UNPACKED_BYTES = 16 * 2**20
WORKBOOK_BYTES = 2**30
REPORT_BYTES = 64 * 2**20
LINE_BYTES = 8 * 2**20
HEADER_BYTES = 64 * 2**20
HEADER_LINES = 200_000
STRAY_LINES = 100_000
COLUMNS = 20_000
USED_BYTES = 4 * 2**30
ROWS = 30_000_000
MUTATIONS_PER_TUMOR = 10_000_000
TUMORS_PER_FILE = 200_000


def check(file: str, amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise InputError(f"{file} is past the limit of {limit:,} {what}.")


def check_used(file: str, size: int) -> None:
    check(file, size, USED_BYTES, "bytes in the columns that are used")
