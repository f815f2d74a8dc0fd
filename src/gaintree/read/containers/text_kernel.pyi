from gaintree.support.arrays import Ints

def code_texts(
    offsets: Ints, data: memoryview, filled: memoryview, first_bit: int, codes: Ints
) -> list[str] | None: ...
