"""Real proxies on loopback. They reach out from an address that tells them from the miner."""

import socket

from .process import Process, free_port, wait_until

OUTGOING_ADDRESS = "127.0.0.3"


class Proxy(Process):
    def __init__(self, command, port):
        super().__init__(command)
        self.address = f"127.0.0.1:{port}"
        wait_until(lambda: self._listens(port), f"{command[0]} to listen")

    def _listens(self, port):
        assert self.status is None, self.output
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0


def microsocks(folder, login=None):
    port = free_port()
    options = ["-u", login[0], "-P", login[1]] if login else []
    return Proxy(["microsocks", "-i", "127.0.0.1", "-p", port, "-b", OUTGOING_ADDRESS, *options],
                 port)


def tinyproxy(folder, login=None, only_port=None):
    port = free_port()
    settings = [f"Port {port}", "Listen 127.0.0.1", f"Bind {OUTGOING_ADDRESS}", "Timeout 600"]
    settings += ["BasicAuth {} {}".format(*login)] if login else []
    settings += [f"ConnectPort {only_port}"] if only_port else []
    config = folder / "tinyproxy.conf"
    config.write_text("".join(line + "\n" for line in settings))
    return Proxy(["tinyproxy", "-d", "-c", config], port)
