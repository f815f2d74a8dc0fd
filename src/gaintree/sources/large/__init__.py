"""Tables that do not fit in memory: streamed from a file, or spread over Spark's executors.

    streamed, spark    read the table into a `Store` of chunks, on disk or on the executors
    table              types its columns from their summaries, and makes the source
    coding, bins       turn the chunks' cells into codes
    source, batches    are what the growth loop sees, within a `budget` of memory
    frontier, passes   send each chunk's rows to the open nodes, and count them

Each stage is a function of some chunks of rows. The `Store` runs it where they are.
"""
