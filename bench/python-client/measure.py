"""Each client talks to the same server over a pipe, and decodes every message into its own typed classes.

A figure is the median of five runs of wall time, each on a new connection, in turns with the peer's.
"""

# mypy: ignore-errors
# The generated package and the peer exist only once `run` has made them.

import asyncio
import statistics
import sys
import time
from pathlib import Path

from codex import v2
from codex.client import AsyncClient, Client, child_process
from openai_codex.async_client import AsyncCodexClient
from openai_codex.client import CodexClient, CodexConfig
from openai_codex.generated.v2_all import TurnStartResponse
from pydantic import BaseModel

SERVER = ("node", str(Path(__file__).with_name("server.mjs")), sys.argv[1])
PEER = CodexConfig(launch_args_override=SERVER)
RUNS, WARM_UP, CALLS, IN_FLIGHT, ROUNDS, GOAL = 5, 1000, 6400, 64, 10, 2


class Stream(BaseModel):
    count: int


def our_call(client):
    return client.turn_start(v2.TurnStartParams(thread_id="thread", input=[v2.UserInputText(text="hello")]))


def their_call(client):
    params = {"threadId": "thread", "input": [{"type": "text", "text": "hello"}]}
    return client.request("turn/start", params, response_model=TurnStartResponse)


def our_stream(client, rounds):
    return client.request_untyped("stream", {"rounds": rounds})


def their_stream(client, rounds):
    return client.request("stream", {"rounds": rounds}, response_model=Stream)


def blocking_calls(is_ours):
    call = our_call if is_ours else their_call
    with Client(child_process(*SERVER)) if is_ours else CodexClient(PEER) as client:
        for count in (WARM_UP, CALLS):
            start = time.perf_counter()
            for _ in range(count):
                call(client)
        return CALLS / (time.perf_counter() - start)


async def async_calls(is_ours, in_flight):
    call = our_call if is_ours else their_call

    async def work(count):
        for _ in range(count // in_flight):
            await call(client)

    async with AsyncClient(child_process(*SERVER)) if is_ours else AsyncCodexClient(PEER) as client:
        for count in (WARM_UP, CALLS):
            start = time.perf_counter()
            await asyncio.gather(*(work(count) for _ in range(in_flight)))
        return CALLS / (time.perf_counter() - start)


def blocking_notifications(is_ours):
    with Client(child_process(*SERVER)) if is_ours else CodexClient(PEER) as client:
        ours = client.notifications() if is_ours else client.register_turn_notifications("turn")
        for rounds in (1, ROUNDS):
            start = time.perf_counter()
            count = our_stream(client, rounds)["count"] if is_ours else their_stream(client, rounds).count
            for _ in range(count):
                next(ours) if is_ours else client.next_turn_notification("turn")
        return count / (time.perf_counter() - start)


async def async_notifications(is_ours):
    async with AsyncClient(child_process(*SERVER)) if is_ours else AsyncCodexClient(PEER) as client:
        ours = client.notifications() if is_ours else client.register_turn_notifications("turn")
        for rounds in (1, ROUNDS):
            start = time.perf_counter()
            count = (
                (await our_stream(client, rounds))["count"] if is_ours else (await their_stream(client, rounds)).count
            )
            for _ in range(count):
                await (anext(ours) if is_ours else client.next_turn_notification("turn"))
        return count / (time.perf_counter() - start)


for what, measure in {
    "Blocking: calls, one at a time": blocking_calls,
    "Blocking: notifications": blocking_notifications,
    "asyncio: calls, one at a time": lambda is_ours: asyncio.run(async_calls(is_ours, 1)),
    f"asyncio: calls, {IN_FLIGHT} in flight": lambda is_ours: asyncio.run(async_calls(is_ours, IN_FLIGHT)),
    "asyncio: notifications": lambda is_ours: asyncio.run(async_notifications(is_ours)),
}.items():
    our_rate, their_rate = map(statistics.median, zip(*[(measure(True), measure(False)) for _ in range(RUNS)]))
    ratio = our_rate / their_rate
    print(f"{what} | {our_rate:,.0f}/s | openai-codex: {their_rate:,.0f}/s | {ratio:.1f}× | {GOAL}×", flush=True)
