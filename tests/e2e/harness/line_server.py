"""A loopback server for lines of JSON, which can misbehave in the ways that networks do."""

import asyncio
import json
import socket
import struct
import threading
import time


class Connection(asyncio.Protocol):
    """Any thread may call its methods, and they take effect in the order of the calls."""

    def __init__(self, server):
        self.server = server
        self.opened = time.monotonic()
        self.closed = None  # the time, once it is
        self._transport = None
        self._unread = b""

    def connection_made(self, transport):
        self._transport = transport
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.peer = transport.get_extra_info("peername")
        with self.server.lock:
            self.server.sessions.append(self)
            self.server.on_connect(self)

    def connection_lost(self, error):
        self.closed = time.monotonic()

    def data_received(self, data):
        with self.server.lock:
            self._unread += data
            while b"\n" in self._unread and not self.server.frozen and not self.closed:
                line, _, self._unread = self._unread.partition(b"\n")
                try:
                    message = json.loads(line)
                except ValueError:
                    return self.hang_up()
                self.server.on_message(self, message)

    @property
    def backlog(self):
        """Bytes that came in and have not been handled."""
        return len(self._unread)

    @property
    def unsent(self):
        """Bytes that the other side has not made room for."""
        return self._transport.get_write_buffer_size()

    def send(self, message):
        self.send_bytes(self.server.encode(message))

    def send_bytes(self, data):
        def write():
            if not self._transport.is_closing():
                self._transport.write(data)

        self.server.soon(write)

    def hang_up(self):
        self.closed = self.closed or time.monotonic()
        self.server.soon(self._transport.close)

    def reset(self):
        def abort():
            if not self._transport.is_closing():
                self._transport.get_extra_info("socket").setsockopt(
                    socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                self._transport.abort()

        self.closed = self.closed or time.monotonic()
        self.server.soon(abort)


class LineServer:
    """Listens at once, on a thread of its own. `tls` is a server's ssl.SSLContext."""

    connection_class = Connection

    def __init__(self, host="127.0.0.1", port=0, tls=None):
        self.host, self.tls = host, tls
        self.lock = threading.RLock()  # held while a message is handled
        self.attempts = []  # the time of each connection, even if its TLS handshake then failed
        self.sessions = []
        self.frozen = False
        self.errors = []  # exceptions on the server's thread
        self._family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(lambda loop, context: self.errors.append(context))
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._listener = None
        # Bound but not listening: while we are stopped, it keeps others from being given our port.
        self._claim = self._bind(port)
        self.port = self._claim.getsockname()[1]
        self._thread.start()
        self.start()

    def on_connect(self, session):
        pass

    def on_message(self, session, message):
        raise NotImplementedError

    def encode(self, message):
        return json.dumps(message).encode() + b"\n"

    @property
    def address(self):
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def open_sessions(self):
        return [session for session in self.sessions if not session.closed]

    def soon(self, function, *arguments):
        """Calls it on the server's thread."""
        self._loop.call_soon_threadsafe(function, *arguments)

    def later(self, seconds, function, *arguments):
        self.soon(self._loop.call_later, seconds, function, *arguments)

    def _bind(self, port):
        bound = socket.socket(self._family)
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        bound.bind((self.host, port))
        return bound

    def _accept(self):
        self.attempts.append(time.monotonic())
        return self.connection_class(self)

    def _await(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def start(self):
        """Listens again, on the same port."""
        self._listener = self._await(
            self._loop.create_server(self._accept, sock=self._bind(self.port), ssl=self.tls))

    def stop(self):
        """Like a killed process: connections are reset, and new ones refused."""
        async def stop_listening():
            self._listener.close()
            await asyncio.sleep(0.01)  # lets connections that were already accepted open
            for session in self.open_sessions:
                session.reset()

        self._await(stop_listening())

    def freeze(self):
        """Like a stopped process: connections open and stay open, but no line is read."""
        with self.lock:
            self.frozen = True

    def thaw(self):
        self.frozen = False
        for session in self.open_sessions:
            self.soon(session.data_received, b"")

    def close(self):
        self.stop()
        self._await(asyncio.sleep(0.01))  # lets the resets finish
        self.soon(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self._claim.close()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()
