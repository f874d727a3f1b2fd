"""What goes wrong inside a student's function."""

from work import BAYES, UPDATE

PRELUDE = """
import ctypes, fcntl, os, signal, sys, tempfile, threading, time
import numpy as np

def writable(n):
    try:
        return fcntl.fcntl(n, fcntl.F_GETFL) & os.O_WRONLY
    except OSError:
        return False
"""
ACCIDENTS = {
    "print(prior)": "forget `return`",
    "return [0.5] * 7": "shape is wrong",
    "return {'posterior': prior}": "{'posterior': [0.5, 0.3, 0.2]}",
    "return (p for p in prior)": "type generator",
    "return prior * 1j": "complex",
    "return np.zeros(10**8)": "more than the limit",
    "return [np.zeros(5 * 10**6)] * 3": "more than the limit of 8,000,000 numbers",
    "return 10**5000": "an integer of about 5001 digits",
    "a = []; a.append(a); return a": "wrong kind",
    "return 'x' * 10**8": "wrong kind",
    "raise ValueError('\\x1b[2J' + 'x' * 10**7)": "ValueError: \\x1b[2J",
    "raise KeyboardInterrupt": "KeyboardInterrupt",
    "return update(prior, likelihood)": "keeps calling itself",
    "while True: print('x' * 10_000)": "printed more than",
    "return np.ones(10**9)": "MemoryError",
    "return input()": "input()",
    "return sys.stdin.readline()": "input()",
    "sys.exit()": "exit()",
    "os._exit(0)": "ended or crashed Python",
    "ctypes.string_at(0)": "Segmentation fault",
    "os.abort()": "Aborted",
    "os.kill(os.getpid(), signal.SIGKILL)": "PermissionError",
    "os.kill(os.getpid(), signal.SIGSTOP)": "PermissionError",
    "os.closerange(3, 99)": "ended or crashed Python",
    "raise OSError(28, 'No space left on device')": "No space left",
    "np.sum = sys.modules['builtins'].zip = None; 1 / 0": "ZeroDivisionError",
    "[os.write(n, b'junk' * 9) for n in range(3, 20) if writable(n)]; time.sleep(9)": "connection",
    "while True: open(str(time.time()), 'wb').write(bytes(10**7))": "to disk",
    "while True: tempfile.TemporaryFile().write(bytes(10**7))": "to disk",
    "while True: os.mkdir('d'); os.chdir('d')": "to disk",
    "open('big', 'wb').write(bytes(101 * 10**6))": "more to disk than the limit of 100 MB",
    "np.zeros(13 * 10**6).tofile('big')": "more to disk than the limit of 100 MB",
    "[open(os.devnull) for _ in range(129)]": "more than the limit of 128 files open",
    "[threading.Timer(9, int).start() for _ in range(99)]; time.sleep(9)": "threads",
}


def with_update(body):
    return PRELUDE + BAYES.replace(UPDATE, f"def update(prior, likelihood):\n    {body}")
