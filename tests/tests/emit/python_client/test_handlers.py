"""The server's requests."""

import asyncio
import time

from support import PATIENCE, REPOSITORY, Case, ask, desk, desk_with, done, generate, got, until, with_both_clients

bank = generate("bank", REPOSITORY / "tests/cases/bank.json")
errors, Text, Ask = desk.errors, desk.Text, desk.server_requests.Ask


def resolved(request_id):
    return {"method": "resolved", "params": {"requestId": request_id}}


@with_both_clients
class Handlers(Case):
    def hang(self, client, package=desk):
        """Sets a handler that waits until it is cancelled, and gives the lists of those that started and stopped."""
        started, stopped = [], []

        async def in_task(_, context):
            started.append(context.id)
            try:
                await asyncio.Event().wait()
            finally:
                stopped.append(context.reason)

        def in_thread(_, context):
            started.append(context.id)
            context.cancelled.wait(PATIENCE)
            stopped.append(context.reason)
            return Text(text="too late")

        client.handle(package.server_requests.Ask, in_task if self.is_async else in_thread)
        return started, stopped

    async def assert_nothing_more_is_sent(self, server):
        server.send({"id": "last", "method": "ping"})
        self.assertEqual(await server.next(), {"jsonrpc": "2.0", "id": "last", "result": {}})

    async def test_the_reply_has_the_id_exactly(self):
        client, server = await self.scripted()
        client.handle(Ask, lambda request, _: request.params)
        for request_id in (0, "1", 2**63 - 1):
            server.send(ask(request_id, "é"))
            self.assertEqual(await server.next(), {"jsonrpc": "2.0", "id": request_id, "result": {"text": "é"}})

    async def test_the_class_of_a_request_names_what_its_handler_returns(self):
        self.assertIn("Its handler returns `Text`.", Ask.__doc__)

    async def test_a_handler_may_call_the_server_and_wait_for_it(self):
        client, server = await self.scripted()
        Done = desk.server_notifications.Done

        async def in_task(request, _):
            await client.wait_for(Done)
            return await client.echo(request.params)

        client.handle(
            Ask, in_task if self.is_async else lambda asked, _: client.wait_for(Done) and client.echo(asked.params)
        )
        server.send(ask(1, "a"), done())
        self.assertEqual((await server.next())["result"], {"text": "a"})

    async def test_one_that_waits_holds_up_nothing_is_asked_once_and_learns_that_it_is_resolved(self):
        client, server = await self.scripted()
        started, stopped = self.hang(client)
        server.send(ask(1), ask(1), ask(2))
        await got(client.echo(Text(text="")))
        await until(lambda: len(started) == 2)
        server.send(resolved(1), resolved(3), resolved([]))
        await until(lambda: stopped)
        await self.assert_nothing_more_is_sent(server)
        await got(client.close())
        self.assertEqual(sorted(started), [1, 2])
        self.assertEqual((stopped[0].code, type(stopped[1])), (errors.ErrorCode.CANCELLED, errors.ClosedError))

    async def test_an_id_that_is_used_again_for_another_request_cancels_the_first(self):
        client, server = await self.scripted()
        started, stopped = self.hang(client)
        server.send(ask(1, "a"), ask(1, "b"))
        await until(lambda: len(started) == 2 and stopped)
        await self.assert_nothing_more_is_sent(server)

    async def test_a_cancelled_request_gets_a_reply_if_the_protocol_says_so(self):
        rule = {"method": "resolved", "member": "requestId", "needsReply": True}
        package = desk_with("desk_replying", cancellation={"server": rule})
        client, server = await self.scripted(package)
        self.hang(client, package)
        server.send(ask(1), resolved(1))
        self.assertEqual((await server.next())["error"]["code"], -32800)
        await self.assert_nothing_more_is_sent(server)

    async def test_a_server_may_revoke_only_the_call_that_the_protocol_names(self):
        rule = {"method": "resolved", "member": "requestId", "needsReply": False, "revokes": "start"}
        package = desk_with("desk_revoking", cancellation={"server": rule})
        client, server = await self.scripted(package)
        server.replies("initialize", before=[resolved(1)], result={})
        server.answers["start"] = lambda request: [resolved(request["id"])]
        await got(client.initialize())
        with self.assertRaisesRegex(package.errors.RpcError, "-32800"):
            await got(client.start())

    async def test_no_answer_is_guessed(self):
        client, server = await self.scripted(limits=desk.client.Limits(max_frame_bytes=1000))
        outcomes = {"raises": lambda: {}["secret"], "unwritable": object, "large": lambda: Text(text="x" * 1000)}
        client.handle(Ask, lambda request, _: outcomes[request.params.text]())
        for frame, code, fault in [
            (ask(1, 7), -32602, errors.InvalidPayloadError),
            (ask(1, "raises"), -32603, KeyError),
            (ask(1, "unwritable"), -32603, TypeError),
            (ask(1, "large"), -32603, errors.ProtocolError),
            (ask({}), -32600, errors.ProtocolError),
            ({"id": 1, "method": 7}, -32600, errors.ProtocolError),
            ({"id": 1, "method": "new"}, -32601, errors.ProtocolError),
            ({"id": 1, "method": "$/optional"}, -32601, None),
        ]:
            server.send(frame)
            error = (await server.next())["error"]
            self.assertEqual(error["code"], code)
            self.assertNotIn("secret", str(error))
            if fault:
                self.assertIsInstance(await self.fault(), fault)

    async def test_open_requests_have_a_limit(self):
        client, server = await self.scripted(limits=desk.client.Limits(max_open_requests=2))
        self.hang(client)
        server.send(ask(1), ask(2), ask(3))
        reply = await server.next()
        self.assertEqual((reply["id"], reply["error"]["code"]), (3, -32603))
        self.assertIn("max_open_requests", str(await self.fault()))

    async def test_a_handler_that_is_set_after_a_reply_gets_the_request_that_follows(self):
        client, server = await self.scripted()
        server.replies("start", {"id": 1, "method": "_extension", "params": [1]})
        await got(client.start())
        time.sleep(0.05)  # noqa: ASYNC251
        remove = client.handle_untyped("_extension", lambda params, _: params)
        self.assertEqual((await server.next())["result"], [1])
        remove()
        await got(client.start())
        self.assertEqual((await server.next())["error"]["code"], -32601)
        await self.fault()

    async def test_a_batch_is_answered_in_one_array(self):
        client, server = await self.scripted()
        client.handle(Ask, lambda request, _: request.params)
        server.send([ask(1), done(), ask(2)])
        self.assertEqual(sorted(reply["id"] for reply in await server.next()), [1, 2])

    async def test_a_handler_raises_a_declared_error(self):
        client, server = await self.scripted(bank)

        def refuse(*_):
            raise bank.errors.OverLimit(bank.OverLimitData(limit=500))

        client.handle(bank.server_requests.Confirm, refuse)
        server.send({"id": 1, "method": "confirm", "params": {"account": "a", "amount": 501}})
        error = {"code": 4002, "message": "over the limit", "data": {"limit": 500}}
        self.assertEqual((await server.next())["error"], error)

    async def test_a_handler_may_close_the_client(self):
        client, server = await self.scripted()
        returned = []

        async def in_task(*_):
            returned.append(await client.close())

        client.handle(Ask, in_task if self.is_async else lambda *_: returned.append(client.close()))
        server.send(ask(1))
        await until(lambda: returned)
