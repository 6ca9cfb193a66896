"""Uses the packages of the fixtures as a program would.

mypy's strict mode reports a `type: ignore` that is not needed, so each of those proves a type error.
"""

# isort: skip_file
import copy
import pickle
from collections.abc import Callable
from functools import partial
from typing import NoReturn

import msgspec

import bank
import shapes
import tasks
from tasks import v2


def never(value: NoReturn) -> NoReturn:
    raise AssertionError(value)


def raises(error: type[Exception], action: Callable[[], object]) -> str:
    try:
        action()
    except error as caught:
        return str(caught)
    raise AssertionError(f"no {error.__name__}")


def describe(decision: shapes.Decision) -> str:
    match decision:
        case "accept" | "unknown":
            return f"{decision}"
        case shapes.DecisionAmend(rule=rule):
            return rule
        case shapes.Unknown(value):
            return f"new: {value}"
        case _:
            never(decision)


def unions_work_with_match_and_isinstance() -> None:
    texts = ['"accept"', '{"amend": {"rule": "ls"}}', '"later"']
    assert [describe(shapes.decode(text, shapes.Decision)) for text in texts] == ["accept", "ls", "new: later"]
    things: list[object] = [v2.StepSleep(id="a", seconds=1), tasks.Unknown({}), v2.Priority.LOW]
    assert [isinstance(thing, v2.Step) for thing in things] == [True, True, False]


def constructors_take_keywords_and_refuse_others() -> None:
    assert "title" in raises(TypeError, lambda: v2.TaskStartParams())  # type: ignore[call-arg]
    assert "rule" in raises(TypeError, lambda: shapes.DecisionAmend())  # type: ignore[call-arg]
    assert "more" in raises(TypeError, lambda: shapes.Open(n=1, more=2))  # type: ignore[call-arg]
    raises(TypeError, lambda: shapes.Pair("a"))  # type: ignore[call-arg]
    v2.TaskStartParams(title="a", retries=None)  # type: ignore[arg-type]
    shapes.Open(n="1")  # type: ignore[arg-type]
    assert shapes.Open(n=1).extra is not shapes.Open(n=1).extra


def other_members_never_replace_declared_ones() -> None:
    assert shapes.encode(shapes.Open(n=1, extra={"n": "2", "k": "v"})) == b'{"n":1,"k":"v"}'


def values_can_be_copied_and_pickled() -> None:
    steps: list[v2.Step] = [v2.StepSleep(id="a", seconds=1), tasks.Unknown({"type": "wait"})]
    values = [v2.Task(plan=tasks.Plan("edu"), steps=steps), shapes.Open(n=1), shapes.Code(7), shapes.Code.V404]
    assert pickle.loads(pickle.dumps(values)) == copy.deepcopy(values) == values


def enums_act_as_their_values() -> None:
    assert f"{tasks.Plan.PRO} {tasks.Plan('edu')} {shapes.Code.V404:05} {shapes.Code(7)}" == "pro edu 00404 7"
    assert {"edu": 1}[tasks.Plan("edu")] == 1
    assert list(tasks.Plan) == [tasks.Plan.FREE, tasks.Plan.PRO]
    raises(ValueError, lambda: tasks.Plan(1))


def any_text_and_any_container_is_read() -> None:
    text = b'["pro", null]'
    for source in (text, text.decode(), bytearray(text), memoryview(text), msgspec.Raw(text)):
        assert tasks.decode(source, list[tasks.Plan | None]) == [tasks.Plan.PRO, None]
    raises(tasks.DecodeError, lambda: tasks.decode(b'"\xff"', tasks.Plan))
    raises(tasks.DecodeError, lambda: tasks.decode('"\ud800"', tasks.Plan))
    raises(tasks.DecodeError, lambda: tasks.decode('[{"id": "a", "seconds": 1}]', list[v2.StepSleep]))
    raises(shapes.DecodeError, lambda: shapes.decode('{"whole": ' + "9" * 10_000 + "}", shapes.Numbers))
    assert "object" in raises(TypeError, lambda: tasks.encode({"a": object()}))


def what_json_lacks_is_not_written_as_null() -> None:
    for value in (float("nan"), float("inf"), -float("inf")):
        for beside in (None, 2**70):
            holder = [beside, shapes.Unknown({"a/b": value})]
            assert raises(ValueError, partial(shapes.encode, holder)).endswith("at /1/a~1b")
    assert shapes.encode([None, 1.7976931348623157e308, 0xCB7FF0, 2**70]).startswith(b"[null,1.79")


def an_unknown_method_has_the_members_of_any_frame() -> None:
    frame = bank.decode_client_request(bank.encode({"id": 1, "method": "new"}))
    assert isinstance(frame, bank.UnknownMethod)
    assert (frame.id, frame.method, frame.params) == (1, "new", bank.UNSET)


unions_work_with_match_and_isinstance()
constructors_take_keywords_and_refuse_others()
other_members_never_replace_declared_ones()
values_can_be_copied_and_pickled()
enums_act_as_their_values()
any_text_and_any_container_is_read()
what_json_lacks_is_not_written_as_null()
an_unknown_method_has_the_members_of_any_frame()
