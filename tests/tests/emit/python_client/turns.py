"""Turns with an approval, for the reference host and for Codex, which have the same messages."""

import asyncio
import tempfile
from pathlib import Path

from support import PATIENCE, got, until


class Turns:
    """A mixin. A case gives `package`, `prompt`, `stdio()`, and `listen()`, which gives a transport for many clients."""

    async def join(self, transport):
        client = await self.connect(transport, self.package)
        info = self.package.ClientInfo(name="test", version="1")
        await got(client.initialize(self.package.InitializeParams(client_info=info)))
        await got(client.initialized())
        return client

    async def start_turn(self, client):
        v2, folder = self.package.v2, tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.file = Path(folder.name, "hello.txt")
        settings = v2.ThreadStartParams(cwd=folder.name, approval_policy="untrusted", sandbox="danger-full-access")
        thread = (await got(client.thread_start(settings))).thread
        started = await got(
            client.turn_start(v2.TurnStartParams(thread_id=thread.id, input=[v2.UserInputText(text=self.prompt)]))
        )
        return thread.id, started.turn.id

    def answer(self, client, decision):
        asked = []
        response = getattr(self.package, "CommandExecutionRequestApprovalResponse", None)
        response = response or self.package.v2.CommandExecutionRequestApprovalResponse

        def handler(request, _):
            asked.append(request.params.command)
            return response(decision=decision)

        client.handle(self.package.server_requests.ItemCommandExecutionRequestApproval, handler)
        return asked

    def never_answer(self, client):
        contexts = []

        def handler(_, context):
            contexts.append(context)
            return asyncio.Event().wait() if self.is_async else context.cancelled.wait(PATIENCE)

        client.handle(self.package.server_requests.ItemCommandExecutionRequestApproval, handler)
        return contexts

    async def status_of_turn(self, client):
        completed = client.wait_for(self.package.server_notifications.TurnCompleted, timeout=PATIENCE)
        return (await got(completed)).params.turn.status

    async def assert_resolved(self, contexts):
        (context,) = contexts
        await until(context.cancelled.is_set)
        self.assertEqual(context.reason.code, self.package.errors.ErrorCode.CANCELLED)

    async def test_a_decision_is_obeyed_over_stdio_and_a_unix_socket(self):
        for transport in (self.stdio(), await self.listen()):
            client = await self.join(transport)
            for decision in ("accept", "decline"):
                asked = self.answer(client, decision)
                await self.start_turn(client)
                self.assertEqual(await self.status_of_turn(client), "completed")
                self.assertEqual(["touch hello.txt" in command for command in asked], [True])
                self.assertEqual(self.file.exists(), decision == "accept")

    async def test_another_client_resolves_the_request_over_a_unix_socket(self):
        transport = await self.listen()
        first, second = await self.join(transport), await self.join(transport)
        contexts, completed = self.never_answer(first), []
        first.on(self.package.server_notifications.TurnCompleted, completed.append)
        thread_id, _ = await self.start_turn(first)
        await until(lambda: contexts)
        self.answer(second, "accept")
        await got(second.thread_resume(self.package.v2.ThreadResumeParams(thread_id=thread_id)))
        await self.assert_resolved(contexts)
        await until(lambda: completed)
        self.assertTrue(self.file.exists())

    async def test_an_interrupt_resolves_the_request_over_stdio(self):
        client = await self.join(self.stdio())
        contexts = self.never_answer(client)
        thread_id, turn_id = await self.start_turn(client)
        await until(lambda: contexts)
        await got(client.turn_interrupt(self.package.v2.TurnInterruptParams(thread_id=thread_id, turn_id=turn_id)))
        await self.assert_resolved(contexts)
        self.assertFalse(self.file.exists())
