"""A server on standard streams. `echo` answers, `pids` gives its pids, and the arguments make it misbehave."""

import json
import os
import signal
import subprocess
import sys
import time

pids, counted = [os.getpid()], 0
if "stubborn" in sys.argv:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
if "parent" in sys.argv:
    pids.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"]).pid)

for line in sys.stdin:
    request = json.loads(line)
    method = request["method"]
    if method == "exit":
        print("".join(json.dumps({"method": "tick", "params": {"n": n}}) + "\n" for n in range(request["params"][0])))
        sys.stdout.flush()
        os._exit(3)
    if method == "count":
        # The reply and a notification, together or apart.
        frames = [{"id": request["id"], "result": counted}, {"method": "tick", "params": {"n": counted}}]
        first, second = (f"{json.dumps(frame)}\n".encode() for frame in frames)
        for part in [[first + second], [first, second], [first[:5], first[5:], second[:5], second[5:]]][counted % 3]:
            os.write(1, part)
        counted += 1
    if method in ("echo", "pids"):
        print(json.dumps({"id": request["id"], "result": request.get("params", pids)}), flush=True)
if "stubborn" in sys.argv:
    time.sleep(120)
