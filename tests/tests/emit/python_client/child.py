"""A server on standard streams. `echo` answers, `pids` gives its pids, and the arguments make it misbehave."""

import json
import os
import signal
import subprocess
import sys
import time

pids = [os.getpid()]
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
    if method in ("echo", "pids"):
        print(json.dumps({"id": request["id"], "result": request.get("params", pids)}), flush=True)
if "stubborn" in sys.argv:
    time.sleep(120)
