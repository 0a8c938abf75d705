"""Faults that need a server of our own making: replies that are cut, and a private authority."""

import contextlib
import functools
import http.server
import os
import ssl
import threading

import pytest

from harness import kledger, refusal, run


class Files(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(folder, handler=Files, tls=None):
    answer = functools.partial(handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), answer) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def cutting(site, times, states_length):
    """A handler that closes the connection halfway through its first replies with a bundle."""
    cuts = iter(range(times))

    class Cutting(Files):
        def do_GET(self):
            file = site / self.path[1:]
            is_bundle = self.path.startswith("/tile/entries/") and file.is_file()
            if not is_bundle or next(cuts, None) is None:
                super().do_GET()
                return
            whole = file.read_bytes()
            self.send_response(200)
            if states_length:
                self.send_header("Content-Length", str(len(whole)))
            self.end_headers()
            self.wfile.write(whole[: len(whole) // 2])

    return Cutting


@pytest.fixture
def site(ledger, tmp_path):
    ledger("export", tmp_path / "site")
    return tmp_path / "site"


@pytest.mark.parametrize("states_length", [True, False])
def test_a_cut_reply_is_asked_for_again(ledger, site, states_length):
    with serving(site, cutting(site, 2, states_length)) as url:
        assert kledger("audit", "--ledger", url, "--trust", ledger.trust)["ok"]


def test_replies_that_are_always_cut_accuse_nobody(ledger, site):
    with serving(site, cutting(site, 100, states_length=False)) as url:
        said = refusal("audit", "--ledger", url, "--trust", ledger.trust, expect=3)
    assert "less than a whole file" in said


def test_a_mirror_gives_git_the_authorities_in_ssl_cert_file(ledger, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    run(
        *("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=127.0.0.1"),
        *("-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key),
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    hub = tmp_path / "hub"
    run("git", "clone", "-q", "--bare", ledger.folder / "ledger.git", hub / "ledger.git")
    run("git", "-C", hub / "ledger.git", "update-server-info")
    plain = {name: value for name, value in os.environ.items() if "SSL_" not in name}
    with serving(hub, tls=tls) as url:
        mirror = ("mirror", f"{url}/ledger.git", tmp_path / "mirror", "--trust", ledger.trust)
        assert "certificate" in kledger(*mirror, env=plain, expect=3)["detail"]
        assert kledger(*mirror, env=plain | {"SSL_CERT_FILE": str(certificate)})["ok"]
