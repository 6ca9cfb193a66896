"""Reads and writes the generated types. It is the same for every protocol."""

from msgspec import UNSET, Struct, UnsetType, field

from .classes import Frame, IntegerEnum, Record, StringEnum, Unknown, UnknownMethod
from .codec import Text, convert, decode
from .errors import DecodeError
from .integers import Int8, Int16, Int32, Int64, Natural, UInt8, UInt16, UInt32, UInt64
from .unions import Variants, union
from .writing import encode, to_json

__all__ = [
    "UNSET",
    "DecodeError",
    "Frame",
    "Int8",
    "Int16",
    "Int32",
    "Int64",
    "IntegerEnum",
    "Natural",
    "Record",
    "StringEnum",
    "Struct",
    "Text",
    "UInt8",
    "UInt16",
    "UInt32",
    "UInt64",
    "Unknown",
    "UnknownMethod",
    "UnsetType",
    "Variants",
    "convert",
    "decode",
    "encode",
    "field",
    "to_json",
    "union",
]
