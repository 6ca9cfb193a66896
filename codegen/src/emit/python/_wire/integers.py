"""Integers whose range the source names. To a type checker each is an `int`."""

from typing import Annotated, NamedTuple, TypeAlias

from msgspec import Meta


class Maximum(NamedTuple):
    """The true upper bound, where `Meta` cannot hold it: that takes none past 2**63 - 1."""

    value: int


Int8: TypeAlias = Annotated[int, Meta(ge=-(2**7), le=2**7 - 1)]
Int16: TypeAlias = Annotated[int, Meta(ge=-(2**15), le=2**15 - 1)]
Int32: TypeAlias = Annotated[int, Meta(ge=-(2**31), le=2**31 - 1)]
Int64: TypeAlias = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
UInt8: TypeAlias = Annotated[int, Meta(ge=0, le=2**8 - 1)]
UInt16: TypeAlias = Annotated[int, Meta(ge=0, le=2**16 - 1)]
UInt32: TypeAlias = Annotated[int, Meta(ge=0, le=2**32 - 1)]
UInt64: TypeAlias = Annotated[int, Meta(ge=0, le=2**63 - 1), Maximum(2**64 - 1)]
Natural: TypeAlias = Annotated[int, Meta(ge=0)]
