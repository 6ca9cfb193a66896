"""Chooses the variant of an untagged union: tries each, and takes the one that keeps most of the value."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from .classes import Record, StringEnum, layout_of
from .errors import Refusal
from .readers import Reader, Reading, json_type, whole
from .writing import to_json

if TYPE_CHECKING:
    from .unions import Variants

_KINDS_OF_VALUE: dict[type, str] = {bool: "a boolean", int: "an integer", str: "a string"}


class Outcome(NamedTuple):
    """What one variant made of a value, with its share of the counts in `Reading`."""

    value: Any
    result: Any
    lost: int = 0
    typed: int = 0
    unknown_scalars: int = 0
    is_unknown: bool = False

    def deliver(self, reading: Reading) -> Any:
        if isinstance(self.result, Refusal):
            raise self.result.inside()
        reading.lost += self.lost
        reading.typed += self.typed
        reading.unknown_scalars += self.unknown_scalars
        if self.is_unknown:
            reading.unknown = self.result
        return self.result


class Attempts:
    """The results of reading one value as each variant. `named` is the variant of its tag, if others overlap it."""

    def __init__(self, variants: Variants, named: Reader | None, value: Any, reading: Reading) -> None:
        self.variants, self.named, self.value, self.reading = variants, named, value, reading
        self.is_object = type(value) is dict
        self.has_tag = self.is_object and variants.tag in value
        self.candidates: list[tuple[Reader, Outcome]] = []
        self.refusals: list[tuple[Reader, Refusal]] = []
        self.with_unknown_value: Outcome | None = None
        """From a variant that took the value only by keeping it, or a part of it, as unknown."""

    def choose(self, untagged: list[Reader]) -> Outcome:
        for reader in untagged if self.named is None else [self.named, *untagged]:
            self.attempt(reader)
        self.rule_out_by_constants()
        best = max(self.candidates, key=lambda candidate: (-candidate[1].lost, candidate[1].typed), default=None)
        if self.variants.unknown and self.would_lose(best):
            self.reading.kept_whole.add(id(self.value))
        elif best:
            return best[1]
        elif refusal := self.refusal():
            return Outcome(self.value, refusal)
        elif not (self.variants.unknown and self.may_be_new()):
            return self.with_unknown_value or Outcome(self.value, self.mismatch())
        return self.unknown()

    def attempt(self, reader: Reader) -> None:
        reading = self.reading
        before = reading.lost, reading.typed, reading.unknown_scalars
        reading.lost = reading.typed = reading.unknown_scalars = 0
        try:
            result = reader.read(self.value, reading)
        except Refusal as refusal:
            self.refusals.append((reader, refusal))
        else:
            counts = reading.lost, reading.typed, reading.unknown_scalars
            outcome = Outcome(self.value, result, *counts, reading.unknown is result)
            if reader is not self.named and (outcome.is_unknown or (outcome.lost and outcome.unknown_scalars)):
                self.with_unknown_value = outcome
            else:
                self.candidates.append((reader, outcome))
        reading.lost, reading.typed, reading.unknown_scalars = before

    def rule_out_by_constants(self) -> None:
        """A tag that may be absent is an enum, which takes any string. Another variant's tag is no new value of it."""
        valid = [outcome.result for _, outcome in self.candidates if not outcome.unknown_scalars]
        if len(valid) < len(self.candidates):
            listed = {member for result in valid for member in _enum_members(result, is_known=True)}
            self.candidates = [
                (reader, outcome)
                for reader, outcome in self.candidates
                if not outcome.unknown_scalars
                or reader is self.named
                or listed.isdisjoint(_enum_members(outcome.result, is_known=False))
            ]

    def unknown(self) -> Outcome:
        assert self.variants.unknown
        is_unknown, is_scalar = not self.variants.allows_others, not isinstance(self.value, (dict, list))
        return Outcome(self.value, self.variants.unknown(self.value), 0, 0, int(is_unknown and is_scalar), is_unknown)

    def would_lose(self, best: tuple[Reader, Outcome] | None) -> bool:
        """Whether choosing `best`, or failing, would drop data that some variant declares."""
        names_several = self.is_object and not self.named and any(name in self.variants.members for name in self.value)
        is_ambiguous = names_several or id(self.value) in self.reading.kept_whole
        if best is None:
            return is_ambiguous
        reader, outcome = best
        if not outcome.lost:
            return False
        if is_ambiguous or (reader is not self.named and self.has_tag):
            return True
        if any(refusal.is_about_a_part() for _, refusal in self.refusals):
            return True
        others = [other for _, other in self.candidates if other is not outcome]
        kept = to_json(outcome.result) if others else None
        return not all(_covers(kept, to_json(other.result)) for other in others)

    def refusal(self) -> Refusal | None:
        """The error to report, if the value is clearly meant to be a known variant."""
        if self.refusals and self.refusals[0][0] is self.named:
            return self.refusals[0][1]
        deepest = max((refusal for _, refusal in self.refusals), key=lambda refusal: len(refusal.path), default=None)
        if deepest and deepest.path:
            return deepest
        causes, tag = self.causes(), self.variants.tag
        if tag is not None and self.has_tag:
            found = self.value[tag]
            return None if type(found) is str else Refusal("mismatch", "a string", found, (tag,))
        if tag is not None and self.is_object:
            causes.add(("missing", tag))
        elif self.with_unknown_value or self.variants.members:
            return None
        # A member that every variant requires cannot be missing because the variant is new.
        missing = [member for cause, member in causes if cause == "missing"]
        return Refusal("missing", missing[0]) if len(causes) == len(missing) == 1 else None

    def causes(self) -> set[tuple[str, str]]:
        """The errors of the variants that take this JSON type but not this value."""
        return {(refusal.cause, refusal.subject) for _, refusal in self.refusals if refusal.cause != "mismatch"}

    def may_be_new(self) -> bool:
        """Whether the value is of a JSON type that a newer source would give to a new variant."""
        variants, kinds = self.variants, set(map(type, self.variants.values))
        # An enum of unit variants that gains one with data gains an object, and the other way round.
        if variants.members or str in kinds:
            kinds |= {dict, str}
        if variants.tag is not None:
            kinds.add(dict)
        return bool(self.with_unknown_value or self.causes()) or type(whole(self.value)) in kinds

    def mismatch(self) -> Refusal:
        """The error for a value of a JSON type that no variant takes."""
        variants = self.variants
        expected = {refusal.subject for _, refusal in self.refusals if refusal.cause == "mismatch"}
        expected |= {_KINDS_OF_VALUE[type(value)] for value in variants.values}
        if variants.tag is not None or variants.members:
            expected.add("an object")
        return Refusal("mismatch", " or ".join(sorted(expected)) or "no value", self.value)


def _enum_members(result: object, *, is_known: bool) -> list[str]:
    """The members of a decoded object that hold a listed string, or else an unlisted one."""
    if not isinstance(result, msgspec.Struct | Record):
        return []
    layout = layout_of(type(result))
    values = {slot.member: getattr(result, slot.attribute) for slot in layout.slots}
    members = [name for name, value in values.items() if isinstance(value, StringEnum) and value.is_known == is_known]
    return members + [name for name, value in layout.constants.items() if is_known and isinstance(value, str)]


def _covers(kept: Any, part: Any) -> bool:
    """Whether `kept` has every member that `part` has, at any depth."""
    if json_type(kept) == json_type(part) == "an object":
        return all(name in kept and _covers(kept[name], member) for name, member in part.items())
    if json_type(kept) == json_type(part) == "an array":
        return all(map(_covers, kept, part))
    return True
