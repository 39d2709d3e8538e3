"""The network between the portal and one of its servers, for tests to cut, and to count what crosses it."""

import socket
import threading
from contextlib import suppress

from tests.servers.servers import free_port


class Relay:
    def __init__(self, server_port):
        self.server_port, self.port = server_port, free_port()
        self.sockets, self.bytes_from_server, self.listener = [], 0, None

    def __enter__(self):
        self.mend()
        return self

    def __exit__(self, *_):
        self.cut()

    def mend(self):
        if self.listener is None:
            self.listener = socket.create_server(("127.0.0.1", self.port))
            threading.Thread(target=self._accept, args=[self.listener], daemon=True).start()

    def cut(self):
        """New connections are refused too, until `mend`."""
        if self.listener:
            self.sockets.append(self.listener)
            self.listener = None
        self.hang_up()

    def hang_up(self):
        while self.sockets:
            with self.sockets.pop() as end, suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self, listener):
        with suppress(OSError):
            while True:
                client = listener.accept()[0]
                server = socket.create_connection(("127.0.0.1", self.server_port))
                self.sockets += [client, server]
                for ends in ((client, server, False), (server, client, True)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink, is_counted):
        with suppress(OSError):
            while chunk := source.recv(2**16):
                self.bytes_from_server += is_counted * len(chunk)
                sink.sendall(chunk)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
