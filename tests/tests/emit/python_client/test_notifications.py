"""Notifications: their order, and what happens when a reader is slow."""

import asyncio
import random
import threading
import time

from support import PATIENCE, REPOSITORY, Case, ask, desk, done, generate, got, items, tick, until, with_both_clients

bank = generate("bank", REPOSITORY / "tests/cases/bank.json")
errors, Text, Limits = desk.errors, desk.Text, desk.client.Limits
Tick, Done = desk.server_notifications.Tick, desk.server_notifications.Done
FLOOD = [tick(n) for n in range(60_000)]


def numbers(notifications):
    return [each.params.n for each in notifications]


@with_both_clients
class Order(Case):
    def dawdle(self):
        """Lets the client read on, as far as it will while the caller's code runs."""
        time.sleep(0.02)

    async def test_a_wait_after_a_reply_gets_what_follows_that_reply(self):
        client, server = await self.scripted()
        server.replies("start", done(1), done(2), done(3), before=[done(0)])
        await got(client.start())
        self.dawdle()
        self.assertEqual((await got(client.wait_for(Done))).params.n, 1)
        self.dawdle()
        self.assertEqual((await got(client.wait_for(Done, where=lambda each: each.params.n > 2))).params.n, 3)
        with self.assertRaisesRegex(errors.CallTimeoutError, "no `Done` within"):
            await got(client.wait_for(Done, timeout=0.01))

    async def test_a_listener_has_heard_all_that_came_before_a_wait_or_a_call_ends(self):
        client, server = await self.scripted()
        server.replies("start", tick(1), tick(2), done(), before=[tick(0)])
        early, late = [], []
        client.on(Tick, lambda each: (time.sleep(0.01), early.append(each)))
        await got(client.start())
        self.assertEqual(numbers(early)[:1], [0])
        self.dawdle()
        stop = client.on(Tick, lambda each: (time.sleep(0.01), late.append(each)))
        await got(client.wait_for(Done))
        self.assertEqual((numbers(early), numbers(late)), ([0, 1, 2], [1, 2]))
        stop()
        await got(client.start())
        await got(client.wait_for(Done))
        self.assertEqual((len(early), len(late)), (6, 2))

    async def test_random_steps_see_the_wire_as_a_reader_of_one_message_at_a_time_would(self):
        client, server = await self.scripted()
        for seed in range(30):
            choose = random.Random(seed)
            wire = [(choose.choice([Tick, Done]), seed * 1000 + n) for n in range(200)]
            server.replies("start", *(tick(n, kind.method) for kind, n in wire))
            await got(client.start())
            while len(wire) > 100:
                kind, count = choose.choice([Tick, Done]), choose.randint(0, 3)
                if count:
                    seen = await items(client.notifications(kind), count)
                else:
                    seen = [await got(client.wait_for(kind))]
                expected = [each for each in wire if each[0] is kind][: len(seen)]
                self.assertEqual(numbers(seen), [n for _, n in expected], seed)
                wire = wire[wire.index(expected[-1]) + 1 :]

    async def test_what_comes_at_once_is_not_missed(self):
        client, server = await self.scripted()
        server.send(tick(1))
        self.dawdle()
        self.assertEqual((await got(client.wait_for(Tick))).params.n, 1)

    async def test_an_iterator_has_unknown_methods_and_ends_with_the_connection(self):
        client, server = await self.scripted()
        unknown, untyped = [], []
        client.on(desk.UnknownMethod, lambda each: unknown.append(each.method))
        client.on_untyped("_claimed", untyped.append)
        everything = client.notifications()
        server.send(tick(1), {"method": "new", "params": [1]}, {"method": "_claimed", "params": [2]})
        server.hang_up()
        first, second, _ = await items(everything, 3)
        self.assertEqual((type(first), second.method, second.params), (Tick, "new", [1]))
        with self.assertRaises(errors.ClosedError):
            await items(everything)
        self.assertEqual((unknown, untyped), (["new"], [[2]]))

    async def test_closing_the_client_stops_an_iterator_and_fails_a_wait(self):
        client, _ = await self.scripted()
        iterator, waiting = client.notifications(), self.in_background(lambda: client.wait_for(Done))
        with self.assertRaises(errors.CallTimeoutError):
            await got(iterator.get(timeout=0.02))
        await got(client.close())
        self.assertEqual(await items(iterator), [])
        for wait in (lambda: waiting, lambda: client.wait_for(Done)):
            with self.assertRaisesRegex(errors.ClosedError, "the client closed"):
                await got(wait())

    async def test_an_invalid_notification_fails_a_wait_and_is_skipped_by_the_others(self):
        client, server = await self.scripted()
        server.replies("start", tick("one"), tick(2))
        iterator = client.notifications(Tick)
        client.on(Tick, lambda _: 1 / 0)
        await got(client.start())
        with self.assertRaisesRegex(errors.InvalidPayloadError, "invalid params of `tick`: at /n: "):
            await got(client.wait_for(Tick))
        self.assertEqual(numbers(await items(iterator, 1)), [2])
        faults = sorted([type(await self.fault()).__name__ for _ in range(3)])
        self.assertEqual(faults, ["InvalidPayloadError", "InvalidPayloadError", "ZeroDivisionError"])

    async def test_only_a_class_of_notifications_is_taken(self):
        client, _ = await self.scripted()
        for wrong in (desk.Count, "tick"):
            self.assertRaisesRegex(TypeError, "server_notifications", client.on, wrong, print)


@with_both_clients
class SlowReaders(Case):
    async def test_an_iterator_that_is_behind_slows_the_link_and_loses_nothing(self):
        client, server = await self.scripted(limits=Limits(max_backlog=30_000))
        iterator = client.notifications(Tick)
        server.send(*FLOOD)
        self.assertLess(await server.stalled(), 2_000_000)
        self.assertEqual(numbers(await items(iterator, len(FLOOD))), list(range(len(FLOOD))))

    async def test_a_wait_that_skips_many_slows_the_link_too(self):
        client, server = await self.scripted(limits=Limits(max_backlog=40_000))
        server.replies("start", *FLOOD[:1000])
        await got(client.start())

        def is_last(each):
            if each.params.n == 100:
                server.send(*FLOOD[1000:])
                time.sleep(0.5)
            return each.params.n == len(FLOOD) - 1

        await got(client.wait_for(Tick, where=is_last))

    async def test_a_call_gets_through_and_the_iterator_fails_at_its_bound(self):
        client, server = await self.scripted(limits=Limits(max_backlog=5000))
        iterator = client.notifications(Tick)
        server.replies("start", before=FLOOD)
        await got(client.start())
        self.assertEqual(numbers(await items(iterator, 5000)), list(range(5000)))
        with self.assertRaisesRegex(errors.BacklogError, "max_backlog"):
            await items(iterator)

    async def test_the_bound_counts_bytes_too(self):
        client, server = await self.scripted(limits=Limits(max_frame_bytes=10_000))
        iterator = client.notifications()
        server.replies("start", before=[{"method": "large", "params": "x" * 3000}] * 5)
        await got(client.start())
        await items(iterator, 3)
        with self.assertRaises(errors.BacklogError):
            await items(iterator)

    async def test_a_dropped_iterator_holds_nothing_up(self):
        client, server = await self.scripted()
        heard = []
        client.on(Done, heard.append)
        iterator = client.notifications(Tick)
        server.send(*FLOOD, done())
        await server.stalled()
        del iterator
        await until(lambda: heard)

    async def test_an_unread_iterator_does_not_hide_the_end_of_the_connection(self):
        client, server = await self.scripted()
        iterator = client.notifications(Tick)
        server.send(*FLOOD)
        server.hang_up()
        await got(client.wait_closed())
        self.assertEqual(len(await items(iterator, len(FLOOD))), len(FLOOD))

    async def test_what_nobody_can_want_any_more_is_not_kept(self):
        client, server = await self.scripted()
        server.replies("start", *FLOOD[:1000], done())
        for _ in range(20):
            await got(client.start())
            await got(client.wait_for(Done))
        self.assertLess(len(list(client._connection.listeners.backlog.after((), 0))), 3000)

    async def test_a_listener_may_call_the_server(self):
        client, server = await self.scripted()
        echoed = []

        async def listen(_):
            echoed.append(await client.echo(Text(text="a")))

        client.on(Tick, listen if self.is_async else lambda _: echoed.append(client.echo(Text(text="a"))))
        server.replies("start", before=FLOOD[:2000])
        await got(client.start())
        await until(lambda: len(echoed) == 2000)


class Tasks(Case):
    async def test_a_reply_that_passes_through_other_tasks_still_comes_first(self):
        client, server = await self.scripted()
        server.replies("start", done())

        async def wait():
            return await client.wait_for(Done)

        async def nested():
            await asyncio.wait_for(asyncio.gather(asyncio.wait_for(client.start(), PATIENCE)), PATIENCE)

        await asyncio.gather(nested())
        await asyncio.wait_for(wait(), PATIENCE)

    async def test_a_wait_starts_when_it_is_made(self):
        client, server = await self.scripted()
        server.replies("start", before=[done(1)])
        waiting = client.wait_for(Done)
        await client.start()
        self.assertEqual((await waiting).params.n, 1)

    async def test_a_wait_that_never_runs_holds_nothing_up(self):
        client, server = await self.scripted()
        heard = []
        client.on(Done, heard.append)
        asyncio.ensure_future(client.wait_for(Tick)).cancel()
        server.send(*FLOOD[:20_000], done())
        await until(lambda: heard)

    async def test_a_listener_or_handler_that_raises_cancelled_error_does_not_stop_the_reading(self):
        client, server = await self.scripted()
        cancelled = asyncio.get_running_loop().create_future()
        cancelled.cancel()
        client.on(Tick, lambda _: cancelled.result())
        client.handle(desk.server_requests.Ask, lambda *_: cancelled.result())
        server.replies("start", before=[tick(1), ask(1)])
        await client.start()
        self.assertEqual((await server.next())["error"]["code"], -32603)
        self.assertIn("CancelledError", str(await self.fault()))
        self.assertIn("was stopped", str(await self.fault()))

    async def test_listeners_that_never_end_fail_at_the_bound(self):
        client, server = await self.scripted(limits=Limits(max_backlog=100))
        client.on(Tick, lambda _: asyncio.Event().wait())
        server.replies("start", before=FLOOD[:200])
        with self.assertRaisesRegex(errors.ClosedError, "max_backlog"):
            await client.start()


class Threads(Case):
    is_async = False

    async def test_a_slow_listener_slows_the_link(self):
        client, server = await self.scripted()
        may_go_on, heard = threading.Event(), []
        client.on(Tick, lambda each: (may_go_on.wait(PATIENCE), heard.append(each)))
        server.send(*FLOOD, done())
        self.assertLess(await server.stalled(), 2_000_000)
        may_go_on.set()
        client.wait_for(Done)
        self.assertEqual(numbers(heard), list(range(len(FLOOD))))

    async def test_the_call_of_a_listener_fails_at_the_bound(self):
        client, server = await self.scripted(limits=Limits(max_backlog=5000))
        server.replies("start", done(), before=FLOOD)
        client.on(Tick, lambda each: each.params.n == -1 and client.start())
        server.send(tick(-1))
        client.wait_for(Done)
        self.assertIsInstance(await self.fault(), errors.BacklogError)

    async def test_a_wait_fails_only_if_one_of_its_own_kind_was_lost(self):
        client, server = await self.scripted(limits=Limits(max_backlog=100))
        is_read = threading.Event()
        client.on_untyped("last", lambda _: is_read.set())
        server.replies("start", *FLOOD[:1000], done(), {"method": "last"})
        for kind in (Done, Tick):
            client.start()
            await until(is_read.is_set)
            is_read.clear()
            if kind is Done:
                client.wait_for(kind)
            else:
                self.assertRaises(errors.BacklogError, client.wait_for, kind)

    async def test_each_thread_has_its_own_place(self):
        client, server = await self.scripted()
        server.answers["echo"] = lambda request: [
            {"id": request["id"], "result": request["params"]},
            done(int(request["params"]["text"])),
        ]

        def work(first):
            for n in range(first, first + 200):
                client.echo(Text(text=str(n)))
                self.assertEqual(client.wait_for(Done, timeout=PATIENCE).params.n, n)

        await asyncio.gather(*(asyncio.to_thread(work, n * 1000) for n in range(4)))

    async def test_a_listener_that_is_set_after_the_server_has_gone_hears_what_it_sent(self):
        client, server = await self.scripted()
        server.send(tick(1), done())
        server.hang_up()
        await until(lambda: not any(thread.name == "wiredrift-io" for thread in threading.enumerate()))
        heard = []
        client.on(Tick, heard.append)
        client.wait_for(Done)
        self.assertEqual(numbers(heard), [1])

    async def test_each_listener_waits_from_its_own_notification(self):
        client, server = await self.scripted()
        found = []

        def listen(_):
            following = client.wait_for(Done, timeout=PATIENCE)
            client.echo(Text(text="its reply is later than every notification"))
            found.append(following)

        client.on(Tick, listen)
        server.send(tick(1), done(1), tick(2), done(2))
        await until(lambda: len(found) == 2)
        self.assertEqual(numbers(found), [1, 2])

    async def test_closing_stops_a_listener_that_waits_without_a_fault(self):
        client, server = await self.scripted()
        client.on(Tick, lambda _: client.start())
        server.send(tick(1), tick(2))
        await server.next()
        client.close()
        self.assertEqual(self.faults, [])

    async def test_an_async_listener_is_refused(self):
        client, _ = await self.scripted()
        self.assertRaisesRegex(TypeError, "AsyncClient", client.on, Tick, asyncio.sleep)


def update(subscription, **members):
    return {"method": "update", "params": {"subscription": subscription, **members}}


@with_both_clients
class Subscriptions(Case):
    def watch(self, client, **options):
        return got(client.watch_balance(bank.WatchBalanceParams(account="a"), **options))

    async def test_items_go_to_their_subscription_until_it_fails(self):
        client, server = await self.scripted(bank)
        payment = {"account": "a", "amount": 2}
        server.replies("watchPayments", result=7)
        later = [
            update(7, result=payment),
            update("a", result=payment),
            update("a", result=2),
            update("a", error="shut"),
        ]
        server.replies("watchBalance", *later, before=[update("a", result=1), update("b", result=0)], result="a")
        payments, balances = await got(client.watch_payments()), await self.watch(client)
        self.assertEqual((balances.id, await items(balances, 2)), ("a", [1, 2]))
        self.assertIsInstance(await self.fault(), bank.errors.InvalidPayloadError)
        with self.assertRaises(bank.errors.SubscriptionError) as raised:
            await items(balances)
        self.assertEqual(raised.exception.error, "shut")
        self.assertEqual(await items(payments, 1), [bank.Payment(**payment)])
        server.hang_up()
        with self.assertRaises(bank.errors.ClosedError):
            await items(payments)

    async def test_unsubscribing_stops_the_items_at_once(self):
        client, server = await self.scripted(bank)
        server.replies("watchBalance", update("a", result=1), result="a")
        balances = await self.watch(client)
        leaving = self.in_background(balances.unsubscribe)
        request = await server.next()
        self.assertEqual((request["method"], request["params"], await items(balances)), ("unwatchBalance", ["a"], []))
        server.send({"id": request["id"], "error": {"code": 1, "message": "no"}})
        await leaving
        self.assertEqual((await self.fault()).code, 1)

    async def test_one_that_is_accepted_too_late_is_ended(self):
        client, server = await self.scripted(bank)
        with self.assertRaises(bank.errors.CallTimeoutError):
            await self.watch(client, timeout=0)
        server.send({"id": (await server.next())["id"], "result": 2**60})
        self.assertEqual((await server.next())["params"], [2**60])

    async def test_a_refusal_or_an_unusable_id_fails_the_call(self):
        client, server = await self.scripted(bank)
        server.replies("watchBalance", error={"code": 404, "message": "no such account"})
        with self.assertRaises(bank.errors.NoAccount):
            await self.watch(client)
        server.replies("watchBalance", result=[])
        with self.assertRaises(bank.errors.ProtocolError):
            await self.watch(client)
