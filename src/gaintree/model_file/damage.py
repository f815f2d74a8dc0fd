"""How the readers of a model file say that it is not sound."""


class Damage(Exception):
    """What is wrong with a model file, as a clause."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Damage(otherwise)
