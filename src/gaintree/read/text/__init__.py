"""Types a column of text, whether it is in a file, a frame or the chunks of a large table.

`summary` counts what the cells can be read as, and `typer` decides the kind and converts them.
`frames` applies both to a frame's text, as `read.files.column_types` does to a file's.
"""
