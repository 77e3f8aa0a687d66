"""A network that a test can cut."""

import socket
import threading
from contextlib import suppress


class Relay:
    """Passes connections on to a port of this machine, until it is cut."""

    def __init__(self, url):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self._ends = []
        self.dropped = threading.Event()
        self.join(url)
        threading.Thread(target=self._accept, daemon=True).start()

    def join(self, url):
        self._port, self.drops_replies = int(url.rpartition(":")[2]), False

    def cut(self):
        self._port = None
        while self._ends:
            self._close(self._ends.pop())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cut()
        self._close(self._listener)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                if (port := self._port) is None:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", port))
                self._ends += [near, far]
                for way in ((near, far, False), (far, near, True)):
                    threading.Thread(target=self._pass_on, args=way, daemon=True).start()

    def _pass_on(self, source, sink, is_reply):
        with suppress(OSError):
            while data := source.recv(65536):
                if is_reply and self.drops_replies:
                    self.dropped.set()
                else:
                    sink.sendall(data)
        self._close(sink)

    @staticmethod
    def _close(end):
        with end, suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
