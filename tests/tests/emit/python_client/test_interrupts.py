"""A blocking call reads a quick reply in its own thread, where a signal can come at any point."""

import itertools
import os
import random
import signal
import sys
import threading
import unittest
import warnings

from support import HERE, PATIENCE, Case, desk

errors, Text, Tick = desk.errors, desk.Text, desk.server_notifications.Tick


def child():
    return desk.client.child_process(sys.executable, HERE / "child.py")


class Interrupted(BaseException):
    """Stands for `KeyboardInterrupt`, which would end the test run."""


def at_step(step, action):
    """Runs `action` at the thread's `step`th call or return, which is where Python runs signal handlers."""
    steps = itertools.count()

    def profile(frame, event, _):
        if event in ("call", "c_return") and "_rpc" in frame.f_code.co_filename and next(steps) == step:
            sys.setprofile(None)
            action()

    sys.setprofile(profile)


class QuickReplies(Case):
    is_async = False

    async def asyncSetUp(self):
        await super().asyncSetUp()
        self.addCleanup(sys.setprofile, None)
        self.client = await self.connect(child())
        self.client.echo(Text(text=""))

    def assert_all_ticks_came(self, ticks):
        count = self.client.request_untyped("count") + 1
        self.assertEqual([ticks.get(timeout=PATIENCE).params.n for _ in range(count)], list(range(count)))

    async def test_a_wait_gets_the_notification_that_follows_its_own_reply(self):
        for n in range(600):
            self.assertEqual(self.client.request_untyped("count"), n)
            self.assertEqual(self.client.wait_for(Tick, timeout=PATIENCE).params.n, n)

    async def test_threads_get_their_own_replies(self):
        def work(seed):
            choose = random.Random(seed)
            for n in range(300):
                text = Text(text=f"{seed} {n}" * choose.choice([1, 1, 1, 2000]))
                self.assertEqual(self.client.echo(text), text)
                threading.Event().wait(choose.choice([0, 0.001]))

        for working in [self.in_background(lambda seed=seed: work(seed)) for seed in range(3)]:
            await working

    async def test_ctrl_c_at_any_point_loses_nothing_and_leaves_the_client_reading(self):
        def interrupt():
            raise Interrupted

        ticks, interrupts = self.client.notifications(Tick), 0
        for step in list(range(90)) * 3:
            at_step(step, interrupt)
            try:
                self.client.request_untyped("count")
            except Interrupted:
                interrupts += 1
            sys.setprofile(None)
            # Another thread cannot undo what this one left.
            await self.in_background(lambda: self.client.echo(Text(text="")))
        self.assertGreater(interrupts, 90)
        self.assert_all_ticks_came(ticks)

    async def test_a_signal_handler_may_call_the_server_at_any_point(self):
        ticks, echoes = self.client.notifications(Tick), []
        for n, step in enumerate(list(range(90)) * 3):
            at_step(step, lambda: echoes.append(self.client.echo(Text(text="a"))))
            self.assertEqual(self.client.request_untyped("count"), n)
            sys.setprofile(None)
        self.assertGreater(len(echoes), 90)
        self.assert_all_ticks_came(ticks)


class Forks(unittest.TestCase):
    def test_a_forked_process_gets_an_error_and_leaves_the_server_to_its_parent(self):
        with desk.client.Client(child(), timeout=PATIENCE) as client, warnings.catch_warnings():
            # Python 3.12 warns of a fork in a process with threads.
            warnings.simplefilter("ignore", DeprecationWarning)
            ticks = client.notifications()
            if (pid := os.fork()) == 0:
                status = 1
                try:
                    signal.alarm(PATIENCE)
                    for use in (lambda: client.request_untyped("count"), lambda: client.wait_for(Tick), ticks.get):
                        self.assertRaisesRegex(errors.ClosedError, "forked", use)
                    client.close()
                    status = 0
                finally:
                    os._exit(status)
            self.assertEqual(os.waitpid(pid, 0)[1], 0)
            self.assertEqual(client.request_untyped("count"), 0)
