"""Every request here goes to a server that the test starts, or to a closed port, on loopback."""

import gzip
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from coexa.io import read_gene_sets
from coexa.io.fetch import fetch
from coexa.model import CoexaError
from tests.io.test_gene_sets import GAF, OBO

GAF_PATH, OBO_PATH = "/annotations/gaf/YEAST-mod.gaf.gz", "/ontology/go-basic.obo"


@pytest.fixture(autouse=True)
def _offline(tmp_path, monkeypatch):
    monkeypatch.setenv("COEXA_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("COEXA_GO_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield


@pytest.fixture
def site(_offline, monkeypatch):
    """The files that the server offers, by path."""
    files = {GAF_PATH: gzip.compress(GAF.encode()), OBO_PATH: OBO.encode()}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in files else 404)
            self.end_headers()
            self.wfile.write(files.get(self.path, b""))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("COEXA_GO_URL", f"http://127.0.0.1:{server.server_port}/")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield files
        server.shutdown()


def test_files_are_fetched_once_until_refreshed(site):
    gaf, obo, release = fetch("Yeast")
    assert release == "2030-01-01"
    assert len(read_gene_sets(gaf, ontology=obo)) == 4
    site[OBO_PATH] = site[OBO_PATH].replace(b"2030", b"2031")
    assert fetch("yeast").release == "2030-01-01"
    assert fetch("yeast", refresh=True).release == "2031-01-01"


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        (OBO_PATH, None, "404"),
        (OBO_PATH, b"<html>", "sign-in page"),
        (GAF_PATH, gzip.compress(GAF.encode())[:40], "cut short"),
    ],
)
def test_a_failed_refresh_leaves_the_cache_whole(site, path, content, message):
    cached = fetch("yeast")
    before = {file: file.read_bytes() for file in cached.gaf.parent.iterdir()}
    site[GAF_PATH] = gzip.compress(b"!newer")
    del site[path]
    if content:
        site[path] = content
    with pytest.raises(CoexaError, match=message):
        fetch("yeast", refresh=True)
    assert {file: file.read_bytes() for file in cached.gaf.parent.iterdir()} == before


def test_offline_it_says_how_to_pass_files():
    with pytest.raises(CoexaError, match=r"cannot be reached.*HUMAN-uniprot.*--gene-sets"):
        fetch("human")


def test_an_unknown_organism_lists_the_known():
    with pytest.raises(CoexaError, match="Did you mean 'mouse'"):
        fetch("mose")
