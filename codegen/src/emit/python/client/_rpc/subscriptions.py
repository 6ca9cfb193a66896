"""Subscriptions as in jsonrpsee: the result is an id, and items come as `{"subscription": id, "result": item}`."""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Raw, Struct

from .calls import Call
from .errors import ClientError, ClosedError, ProtocolError, SubscriptionError
from .messages import NULL, plain, read_result
from .readers import Notice, Reader

if TYPE_CHECKING:
    from .connection import Connection

MAX_EARLY = 4096
"""How many notifications with an unknown id are kept while a subscription is being opened."""


class Items(Struct, frozen=True):
    """What a client knows of a request that starts a subscription."""

    notification: str
    unsubscribe: str
    item_type: Any


class _Update(Struct):
    subscription: str | int
    result: Raw = NULL
    error: Raw = Raw()


_decode_update = msgspec.json.Decoder(_Update).decode


class ItemReader(Reader):
    """The items of one subscription. Ending it unsubscribes, as soon as there is an id."""

    id: str | int | None = None
    unsubscribing: Call | None = None

    def __init__(self, connection: Connection, items: Items) -> None:
        super().__init__((), connection.limits, connection.regulate)
        self.items = items
        self.read = self._read_item

    def _read_item(self, notice: Notice) -> Any:
        return read_result(self.items.notification, _decode_update(notice.message.params).result, self.items.item_type)


class Subscriptions:
    def __init__(self, connection: Connection) -> None:
        self.open: dict[tuple[str, str | int], ItemReader] = {}
        self._connection = connection
        self._opening = 0
        # A server may send an item before the reply that has its id.
        self._early: deque[Notice] = deque(maxlen=MAX_EARLY)

    def start(self, call: Call, reader: ItemReader) -> None:
        """Sends the request. Its reply is awaited even if the caller gives up, since it has the id to unsubscribe."""
        self._opening += 1
        call.on_done = lambda _: self._accept(call, reader)
        self._connection.start(call)

    def take(self, notice: Notice) -> None:
        try:
            update = _decode_update(notice.message.params)
        except ValueError:
            return
        key = (notice.message.method, update.subscription)
        if key not in self.open:
            if self._opening:
                self._early.append(notice)
        elif update.error:
            reader = self.open.pop(key)
            reader.on_end = self._connection.regulate
            reader.end(SubscriptionError(plain(update.error)), notice.position)
        else:
            self.open[key].put(notice)

    def end(self, error: ClosedError | None, position: int) -> None:
        for reader in list(self.open.values()):
            reader.end(error, position)

    def _accept(self, call: Call, reader: ItemReader) -> None:
        early = list(self._early)
        self._early.clear()
        self._opening -= 1
        if call.reply is not None and not call.reply.is_error():
            given = plain(call.reply.result)
            if type(given) in (str, int) and (reader.items.notification, given) not in self.open:
                self._open(reader, given)
            else:
                error = ProtocolError(f"`{call.method}` gave an id that is in use, or no string or integer")
                call.reply, call.error = None, error
        for notice in early:
            self.take(notice)

    def _open(self, reader: ItemReader, given: str | int) -> None:
        key = (reader.items.notification, given)

        def unsubscribe() -> None:
            del self.open[key]
            if not self._connection.ended:
                reader.unsubscribing = call = self._connection.prepare(reader.items.unsubscribe, [given], Any)
                call.on_done = self._report_failure
                self._connection.start(call)

        self.open[key] = reader
        reader.id, reader.on_end = given, unsubscribe
        if reader.is_done:
            unsubscribe()

    def _report_failure(self, call: Call) -> None:
        try:
            call.outcome()
        except ClosedError:
            pass
        except ClientError as error:
            self._connection.report(error)
