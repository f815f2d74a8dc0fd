"""The data, page, style and scripts of the report."""
