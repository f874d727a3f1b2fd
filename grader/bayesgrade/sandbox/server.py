"""The fork server: it imports the libraries once, then forks one confined child at a time.

It is a fresh interpreter, so no child inherits the reference, the checks or anyone's work.
"""

import gc
import os
import pickle
import signal
import socket
import struct
import sys
from contextlib import suppress
from pathlib import Path

from bayesgrade.sandbox import scratch

NUMBER = struct.Struct("i")
READY = b"ready"


def main(control: socket.socket, folder: Path) -> None:
    gc.set_threshold(20_000)  # modules and syntax trees are many small objects, and none is garbage
    from bayesgrade.loader.notebook_shims import preload
    from bayesgrade.sandbox import conversation

    conversation.prepare()
    if not (private := control.recv(2**20)):
        return  # it was started early, and is not needed after all
    try:
        from bayesgrade.sandbox import confine

        rules, calls = confine.file_rules(folder, pickle.loads(private)), confine.call_filter()
    except (ImportError, OSError, RuntimeError) as error:
        control.send(str(error).encode())
        return
    server = os.getpid()
    control.send(READY)

    while (order := socket.recv_fds(control, 10_000, 2))[1]:
        words, pipes, *_ = order
        preload(words.decode().split()[1:])
        gc.freeze()  # so that children share these pages instead of copying them
        if (pid := os.fork()) == 0:
            try:
                control.close()
                conversation.detach()
                confine.confine(rules, calls, server)
                conversation.serve(*pipes)
            finally:
                os._exit(1)
        for pipe in pipes:
            os.close(pipe)
        try:
            control.send(NUMBER.pack(pid))
            control.recv(1)
        finally:
            os.kill(pid, signal.SIGKILL)
            _, status = os.waitpid(pid, 0)
            scratch.empty(folder)
        control.send(NUMBER.pack(os.waitstatus_to_exitcode(status)))


if __name__ == "__main__":
    descriptor, folder = sys.argv[1:]
    os.chdir(folder)
    # The server outlives a killed grader just long enough to clear up.
    try:
        with suppress(ConnectionError):
            main(socket.socket(fileno=int(descriptor)), Path(folder))
    finally:
        scratch.empty(Path(folder))
        Path(folder).rmdir()
    os._exit(0)  # an orderly exit would spend a fifth of a second unloading the libraries
