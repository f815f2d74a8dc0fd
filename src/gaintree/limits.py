"""The sizes past which input is refused. `docs/limits.md` states them for users."""

MAX_COLUMNS = 50_000
MAX_CATEGORIES = 1_000_000
MAX_CLASSES = 10_000
MAX_FORMULA_OPERATIONS = 100
MAX_DEPTH = 10_000
MAX_ROWS_IN_MEMORY = 2**31 - 1
MAX_MODEL_BYTES = 512 * 2**20
MAX_DICT_BYTES = 8 * 2**20  # of a file that holds a nested dict
MAX_IMPORTED_NODES = 100_000
MAX_PICTURE_NODES = 30_000
MAX_REPORT_NODES = 100_000
MAX_STUDIO_NODES = 20_000
MAX_PNG_SIDE = 30_000
MAX_PNG_PIXELS = 50_000_000
MAX_UPLOAD_BYTES = 2**30
MAX_REQUEST_BYTES = 2**20  # of any other request to the studio
MAX_LINE_CHARACTERS = 8_000_000
MAX_EXPANSION = 200  # times its own size, for a gzip file that passes FREE_EXPANSION_BYTES
FREE_EXPANSION_BYTES = 256 * 2**20
MAX_WORKBOOK_BYTES = 2**30  # unpacked
MAX_SHEET_CELLS = 30_000_000
MAX_JSON_CELLS_A_CHARACTER = 10  # blanks too, in JSON Lines that pass FREE_JSON_CELLS
FREE_JSON_CELLS = 20_000_000
# The rows that are looked at one by one, where a larger table would take too long. It is at most
# 60,000, so that two bytes hold the rank of a cell.
SAMPLE_ROWS = 50_000
