"""What type checkers must see. It is never run, and an `ignore` that is not needed fails `mypy --strict`."""

from collections.abc import Awaitable

from bank import Payment, WatchBalanceParams, errors
from bank.client import AsyncClient as Bank
from desk import Count, Handle, ServerNotification, Text
from desk.client import AsyncClient, Batch, Client, RequestContext
from desk.server_notifications import Done, Tick
from desk.server_requests import Ask
from typing_extensions import assert_type


def answer_later(request: Ask, context: RequestContext) -> Awaitable[Text]:
    raise NotImplementedError


async def in_asyncio(client: AsyncClient, bank: Bank) -> None:
    assert_type(await client.echo(Text(text="")), Text)
    assert_type(await client.work_as_task(timeout=1), Handle)
    assert_type(await client.wait_for(Done, where=lambda done: done.params.n > 1), Done)
    client.handle(Ask, answer_later)
    async for notification in client.notifications(Tick, Done):
        assert_type(notification, Tick | Done)
    async with await bank.watch_payments() as payments:
        assert_type(await payments.get(), Payment)
    try:
        await bank.watch_balance(WatchBalanceParams(account=""))
    except errors.Busy as error:
        assert_type(error.data, int | None)


def blocking(client: Client) -> None:
    assert_type(next(client.notifications()), ServerNotification)
    assert_type(Batch().echo(Text(text="")).result(), Text)
    client.on(Tick, lambda tick: assert_type(tick.params, Count))
    client.handle(Ask, lambda request, _: request.params)

    client.echo()  # type: ignore[call-arg]
    client.echo(Count(n=1))  # type: ignore[arg-type]
    client.wait_for(Count)  # type: ignore[type-var]
    client.handle(Ask, answer_later)  # type: ignore[arg-type]
