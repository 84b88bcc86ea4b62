"""The stored names are the format, whatever the classes come to call things."""

from dataclasses import dataclass, fields
from io import BytesIO

import pytest

from coexa.model import CoexaError, Tree
from coexa.store import archive, schema


@pytest.mark.parametrize("kind", schema._SCHEMA)
def test_every_field_is_stored(kind):
    declared = [field.name for field in fields(schema._SCHEMA[kind][0])]
    assert sorted(schema.attributes(kind).values()) == sorted(declared)


def written(path, value):
    content = BytesIO()
    archive.write_archive(content, value)
    path.write_bytes(content.getvalue())
    return path


def test_an_attribute_can_be_renamed(tmp_path, monkeypatch):
    @dataclass
    class Dendrogram:
        joins: tuple
        leaves: tuple

    path = written(tmp_path / "tree.npz", Tree((1, 2), (3,)))
    monkeypatch.setitem(schema._SCHEMA, "Tree", (Dendrogram, "merges:joins leaves"))
    assert archive.read_archive(path) == Dendrogram((1, 2), (3,))


def test_a_later_format_asks_for_an_upgrade(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(archive, "FORMAT", schema.FORMAT + 1)
        path = written(tmp_path / "later.npz", {})
    with pytest.raises(CoexaError, match="Upgrade"):
        archive.read_archive(path)
