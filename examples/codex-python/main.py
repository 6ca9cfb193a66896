"""Runs one turn of Codex in the current folder, streams its answer, and asks before each command.

codex app-server generate-json-schema --out /tmp/codex-schema
wiredrift generate /tmp/codex-schema --python codex
pip install msgspec
python main.py "Make an empty file called hello.txt"
"""

import os
import sys
import threading

from codex import ClientInfo, CommandExecutionRequestApprovalResponse, InitializeParams, v2
from codex.client import Client, RequestContext, child_process
from codex.server_notifications import ItemAgentMessageDelta, ItemCompleted, TurnCompleted
from codex.server_requests import ItemCommandExecutionRequestApproval

# Several approvals can be open at once. The lock keeps each question next to its answer.
keyboard = threading.Lock()


def ask(
    request: ItemCommandExecutionRequestApproval, context: RequestContext
) -> CommandExecutionRequestApprovalResponse:
    with keyboard:
        is_allowed = not context.cancelled.is_set() and input(f"Run {request.params.command!r}? [y/N] ") == "y"
    return CommandExecutionRequestApprovalResponse(decision="accept" if is_allowed else "decline")


def follow(client: Client) -> v2.Turn:
    """Shows what happens until the turn ends."""
    for notification in client.notifications():
        match notification:
            case ItemAgentMessageDelta(params=params):
                print(params.delta, end="", flush=True)
            case ItemCompleted(params=params) if isinstance(params.item, v2.ThreadItemCommandExecution):
                print(f"command: {params.item.status}")
            case TurnCompleted(params=params):
                print()
                return params.turn
            case _:
                pass
    sys.exit("the client was closed before the turn ended")


def main(prompt: str) -> None:
    with Client(child_process("codex", "app-server")) as client:
        client.handle(ItemCommandExecutionRequestApproval, ask)
        client.initialize(InitializeParams(client_info=ClientInfo(name="codex-python", version="1.0.0")))
        client.initialized()

        sandbox = v2.SandboxMode.WORKSPACE_WRITE
        settings = v2.ThreadStartParams(cwd=os.getcwd(), approval_policy="untrusted", sandbox=sandbox)
        thread = client.thread_start(settings).thread
        client.turn_start(v2.TurnStartParams(thread_id=thread.id, input=[v2.UserInputText(text=prompt)]))
        turn = follow(client)
    if turn.status != v2.TurnStatus.COMPLETED:
        sys.exit(turn.error.message if turn.error else f"the turn is {turn.status}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: main.py PROMPT")
    main(sys.argv[1])
