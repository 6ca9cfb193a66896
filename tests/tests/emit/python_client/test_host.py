"""The client of the bundled protocol, against the reference host."""

import contextlib
import os
import socket
import socketserver
import subprocess
import tempfile
import threading
from urllib.parse import urlsplit

from support import REPOSITORY, Case, generate, with_both_clients
from turns import Turns


def copy(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


class Relay(socketserver.BaseRequestHandler):
    """The host listens only on TCP, so this carries the bytes of a Unix socket there."""

    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.host_port)) as host:
            back = threading.Thread(target=copy, args=(host, self.request))
            back.start()
            copy(self.request, host)
            back.join()


@with_both_clients
class Host(Turns, Case):
    package = generate("app_server", REPOSITORY / "schema/app-server/contract.json")
    prompt = "touch hello.txt"

    def stdio(self):
        return self.package.client.child_process("wiredrift-host")

    async def listen(self):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        command = ["wiredrift-host", "--listen", "127.0.0.1:0"]
        host = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))  # noqa: ASYNC220
        stack.callback(host.terminate)
        url, path = (
            host.stdout.readline().strip(),
            os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "s"),
        )
        relay = stack.enter_context(socketserver.ThreadingUnixStreamServer(path, Relay))
        relay.host_port = urlsplit(url).port
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(relay.shutdown)
        return self.package.client.websocket(url, unix_socket=path)
