"""Calls: their frames, results, errors, timeouts and cancellation."""

import asyncio
import pickle

from support import REPOSITORY, Case, desk, generate, got, tick, with_both_clients

bank = generate("bank", REPOSITORY / "tests/cases/bank.json")
errors, Text, Limits = desk.errors, desk.Text, desk.client.Limits


@with_both_clients
class Calls(Case):
    async def test_a_result_is_typed(self):
        client, _ = await self.scripted()
        self.assertEqual(await got(client.echo(Text(text="é😀"))), Text(text="é😀"))

    async def test_required_params_are_never_absent_and_undeclared_ones_are(self):
        client, server = await self.scripted()
        for call in (client.initialize, client.start):
            with self.assertRaises(errors.CallTimeoutError):
                await got(call(timeout=0))
        self.assertEqual(await server.next(), {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {}})
        self.assertEqual(await server.next(), {"jsonrpc": "2.0", "id": 2, "method": "start"})

    async def test_replies_may_come_in_any_order(self):
        client, server = await self.scripted()
        calls = [self.in_background(lambda n=n: client.request_untyped("later", [n])) for n in range(3)]
        requests = [await server.next() for _ in calls]
        server.send(*({"id": each["id"], "result": each["params"][0]} for each in reversed(requests)))
        self.assertEqual(await asyncio.gather(*calls), [0, 1, 2])

    async def test_an_error_reply_has_its_code_and_data(self):
        client, server = await self.scripted()
        server.replies("start", error={"code": 7, "message": "no", "data": [2**70]})
        with self.assertRaises(errors.RpcError) as raised:
            await got(client.start())
        for error in (raised.exception, pickle.loads(pickle.dumps(raised.exception))):
            self.assertEqual((error.code, error.message, error.data, str(error)), (7, "no", [2**70], "no (code 7)"))

    async def test_null_is_an_empty_result_only_where_that_fits(self):
        client, server = await self.scripted()
        server.replies("initialize", result=None, error=None)
        server.replies("echo", result=None)
        self.assertEqual(await got(client.initialize()), desk.Options())
        with self.assertRaisesRegex(errors.InvalidPayloadError, "null"):
            await got(client.echo(Text(text="")))

    async def test_a_broken_reply_fails_only_its_call(self):
        client, server = await self.scripted()
        server.replies("work", result={"text": 1})
        with self.assertRaises(errors.InvalidPayloadError) as raised:
            await got(client.work())
        error = raised.exception
        self.assertEqual((error.method, error.path, error.payload), ("work", "/text", b'{"text": 1}'))
        for reply in ({"other": 1}, {"error": "no"}):
            server.replies("start", **reply)
            with self.assertRaises(errors.ProtocolError):
                await got(client.start())
        await got(client.echo(Text(text="")))

    async def test_half_a_surrogate_pair_is_replaced_and_reported(self):
        client, server = await self.scripted()
        server.replies("work", result={"text": "\ud83d \\ud83d 😀"})
        self.assertEqual((await got(client.work())).text, "\ufffd \\ud83d 😀")
        self.assertIn("half a surrogate pair", str(await self.fault()))

    async def test_nan_is_not_sent_as_null(self):
        client, _ = await self.scripted()
        with self.assertRaisesRegex(ValueError, "cannot encode nan as JSON, at /params/task/ttl"):
            await got(client.work_as_task(desk.Work(task={"ttl": float("nan")})))

    async def test_a_wait_for_the_end_has_a_timeout(self):
        client, _ = await self.scripted()
        with self.assertRaisesRegex(errors.CallTimeoutError, "no end of the connection"):
            await got(client.wait_closed(timeout=0.01))

    async def test_what_is_not_json_rpc_is_reported_and_skipped(self):
        client, server = await self.scripted()
        junk = [b"Starting...", b"7", b"[]", b"{}", {"id": 99, "result": 1}, {"id": [], "result": 1}, {"method": 1}]
        server.send(b"", b" \r", *junk, {"error": {"code": -32700, "message": "unreadable"}})
        for _ in junk:
            self.assertIsInstance(await self.fault(), errors.ProtocolError)
        self.assertEqual((await self.fault()).code, -32700)
        await got(client.echo(Text(text="")))

    async def test_a_timeout_cancels_the_call_and_its_late_reply_is_dropped(self):
        client, server = await self.scripted(timeout=0.01)
        with self.assertRaisesRegex(TimeoutError, "no reply to `start` within 0.01 s"):
            await got(client.start())
        await server.next()
        self.assertEqual(await server.next(), {"jsonrpc": "2.0", "method": "cancel", "params": {"requestId": 1}})
        server.send({"id": 1, "result": None})
        await got(client.echo(Text(text=""), timeout=float("inf")))

    async def test_initialize_and_tasks_are_not_cancelled(self):
        client, server = await self.scripted()
        for call in (client.initialize, client.work_as_task):
            with self.assertRaises(errors.CallTimeoutError):
                await got(call(timeout=0))
        await got(client.say(Text(text="")))
        self.assertEqual([(await server.next())["method"] for _ in range(3)], ["initialize", "work", "say"])

    async def test_a_task_gives_its_handle(self):
        client, server = await self.scripted()
        server.answers["work"] = lambda request: [{"id": request["id"], "result": {"taskId": str(request["params"])}}]
        self.assertEqual((await got(client.work_as_task())).task_id, "{'task': {}}")
        self.assertEqual((await got(client.work_as_task(desk.Work(task={"ttl": 1})))).task_id, "{'task': {'ttl': 1}}")
        with self.assertRaisesRegex(ValueError, "work_as_task"):
            await got(client.work(desk.Work(task={})))

    async def test_the_end_of_the_connection_fails_every_call(self):
        client, server = await self.scripted()
        call = self.in_background(client.start)
        await server.next()
        server.hang_up()
        for failing in (lambda: call, client.start, lambda: client.say(Text(text=""))):
            with self.assertRaisesRegex(errors.ClosedError, "the server closed the stream"):
                await got(failing())
        self.assertIn("the server closed", str(await got(client.wait_closed())))

    async def test_a_frame_over_the_limit_is_not_sent_and_not_read(self):
        client, server = await self.scripted(limits=Limits(max_frame_bytes=200))
        with self.assertRaisesRegex(errors.ProtocolError, "`echo` is larger than 200 bytes"):
            await got(client.echo(Text(text="é" * 100)))
        server.send_bytes(b"x" * 201)
        self.assertIn("over 200 bytes", str(await got(client.wait_closed())))

    async def test_a_frame_that_is_too_deep_ends_the_connection(self):
        client, server = await self.scripted()
        server.send(b'{"id":1,"result":%b}' % (b"[" * 200_000 + b"]" * 200_000))
        self.assertIn("nested too deeply", str(await got(client.wait_closed())))

    async def test_a_batch_is_one_frame_and_each_call_has_its_own_outcome(self):
        client, server = await self.scripted()
        batch = desk.client.Batch()
        first, second, third = batch.echo(Text(text="a")), batch.start(), batch.start()
        batch.say(Text(text="b"))
        sending = self.in_background(lambda: client.send_batch(batch, timeout=2))
        self.assertEqual([each["method"] for each in await server.next()], ["echo", "start", "start", "say"])
        server.send([{"id": 2, "error": {"code": 1, "message": ""}}, tick(1), {"id": 1, "result": {"text": "a"}}])
        await sending
        self.assertEqual(first.result().text, "a")
        self.assertRaises(errors.RpcError, second.result)
        self.assertRaises(errors.CallTimeoutError, third.result)

    async def test_a_reply_is_the_declared_error_that_it_fits(self):
        client, server = await self.scripted(bank)
        declared = bank.errors
        for code, message, data, kind, value in [
            (404, "anything", None, declared.NoAccount, None),
            (409, "not enough money", {"missing": 30}, declared.Overdrawn, bank.OverdrawnData(missing=30)),
            (409, "reworded", {"by": "bank"}, declared.Frozen, bank.decode('{"by": "bank"}', bank.Frozen)),
            (503, "try again", None, declared.Busy, None),
            (-32000, "something else", [1], declared.Other, [1]),
            (409, "not enough money", {"by": "court"}, declared.RpcError, {"by": "court"}),
            (409, "reworded", {"missing": 1, "by": "court"}, declared.RpcError, {"missing": 1, "by": "court"}),
            (4001, "the user declined", None, declared.RpcError, None),
        ]:
            server.replies("pay", error={"code": code, "message": message, "data": data})
            with self.subTest(message=message, data=data), self.assertRaises(declared.RpcError) as raised:
                await got(client.pay(bank.Payment(account="a", amount=1)))
            error = raised.exception
            self.assertEqual((type(error), error.code, error.message, error.data), (kind, code, message, value))

    async def test_params_go_by_position_as_the_source_says(self):
        def method(name, structure):
            params = [{"name": name, "schema": {"type": "integer"}} for name in ("from", "timeout", "list")]
            params[0]["required"] = True
            return {"name": name, "paramStructure": structure, "params": params, "result": {"name": "r", "schema": {}}}

        methods = [method("float", "by-position"), method("close", "either")]
        package = generate(
            "positions", {"openrpc": "1.2.6", "info": {"title": "t", "version": "1"}, "methods": methods}
        )
        client, server = await self.scripted(package)
        server.answers["float"] = server.answers["close"] = server.answers["echo"]
        self.assertEqual(await got(client.float(1)), [1])
        self.assertEqual(await got(client.float(1, timeout_=2, list=3)), [1, 2, 3])
        self.assertEqual(await got(client.close_(1, 2)), [1, 2])
        self.assertEqual(await got(client.close_(1, list=3)), {"from": 1, "list": 3})


class Tasks(Case):
    async def test_cancelling_a_task_cancels_its_call(self):
        client, server = await self.scripted()
        call = asyncio.create_task(client.start())
        await server.next()
        call.cancel()
        self.assertEqual((await server.next())["params"], {"requestId": 1})

    async def test_a_client_that_is_not_open_says_so(self):
        with self.assertRaisesRegex(errors.ClosedError, "async with"):
            await desk.client.AsyncClient(desk.client.child_process("unused")).start()
