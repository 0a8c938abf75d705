"""Runs torchwood's litewitness, which signs through an ssh-agent of its own."""

import contextlib
import json
import os
import re
import tempfile
from pathlib import Path

from harness import ORIGIN, Background, free_ports, is_listening, run

NAME = "witness.example.org"


class Litewitness:
    """A witness that knows one ledger's key. It keeps its state and address between starts."""

    def __init__(self, folder, ledger):
        folder.mkdir()
        self.folder, self.database, self.key = folder, folder / "witness.db", folder / "key"
        (self.port,) = free_ports(1)
        self.url = f"http://127.0.0.1:{self.port}"
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.key)
        log = ("-db", self.database, "-origin", ORIGIN)
        run("witnessctl", "add-log", *log)
        run("witnessctl", "add-key", *log, "-key", ledger.log_key())

    @contextlib.contextmanager
    def running(self):
        with self._agent() as agent:
            fingerprint = run("ssh-keygen", "-l", "-f", self.key).stdout.split()[1]
            with Background(
                self.folder / "witness.log",
                *("litewitness", "-name", NAME, "-db", self.database, "-key", fingerprint),
                *("-ssh-agent", agent, "-listen", f"127.0.0.1:{self.port}"),
            ) as witness:
                witness.wait_for(lambda: is_listening(self.port))
                self.verifier_key = re.search(r'vkey="?([^"\s]+)', witness.log.read_text())[1]
                yield

    def size(self):
        """The size of the last checkpoint that it cosigned."""
        return json.loads(run("witnessctl", "list-logs", "-db", self.database).stdout)["size"]

    @contextlib.contextmanager
    def _agent(self):
        # A socket's path must be short.
        with tempfile.TemporaryDirectory() as folder:
            address = Path(folder) / "agent"
            with Background(self.folder / "agent.log", "ssh-agent", "-D", "-a", address) as agent:
                agent.wait_for(lambda: "Agent pid" in agent.log.read_text())
                run("ssh-add", self.key, env=os.environ | {"SSH_AUTH_SOCK": str(address)})
                yield address
