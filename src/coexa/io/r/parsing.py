"""From R's serialisation to rdata's tree of objects. Importing this takes half a second."""

import io
import struct
import warnings
from typing import Any

from rdata.parser import DEFAULT_ALTREP_MAP, CharFlags, RObject, RObjectInfo, RObjectType
from rdata.parser import parse_data as parse_any_format
from rdata.parser._xdr import ParserXDR

# The codes of R's serialize.c.
_STRINGS, _RAW, _WEAK_REFERENCE = 16, 24, 23
_PERSISTENT, _PACKAGE, _BASE_NAMESPACE, _UNBOUND = 247, 248, 250, 252
_HAS_ATTRIBUTES = 1 << 9
_FLAGS_SHIFT = 12
_XDR = b"X\n"
_WORKSPACE_MAGIC_BYTES = 5
_TWO_INTEGERS = struct.Struct(">ii")


def parse(data: bytes) -> tuple[RObject, bool]:
    """The content of an unpacked file, and whether it is a workspace of named objects."""
    is_workspace = data.startswith(b"RD")
    body = memoryview(data)[_WORKSPACE_MAGIC_BYTES * is_workspace :]
    with warnings.catch_warnings(action="ignore"):  # about suffixes, and tags of byte code
        if body[: len(_XDR)] != _XDR:
            return parse_any_format(data).object, is_workspace
        parser = _Parser(
            body[len(_XDR) :], expand_altrep=True, altrep_constructor_dict=DEFAULT_ALTREP_MAP
        )
        return parser.parse_all().object, is_workspace


def decoded(text: bytes | None, flags: int) -> str | None:
    """One of R's strings; None is NA."""
    encoding = "latin-1" if flags & CharFlags.LATIN1.value else "utf-8"
    return None if text is None else text.decode(encoding, "replace")


class _Parser(ParserXDR):
    """rdata's parser, with quick strings and the types that it lacks but saved sessions hold."""

    def parse_R_object(  # noqa: N802
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: int | None = None
    ) -> RObject:
        references = [] if reference_list is None else reference_list
        start = self.file.tell()
        if info_int not in (None, _STRINGS, _RAW):  # the nodes of byte code have no flags
            return super().parse_R_object(references, bytecode_rep_list, info_int)
        flags = self.parse_int()
        kind, nothing = flags & 0xFF, _object(RObjectType.NILVALUE, None)
        if kind == _STRINGS:
            result = _object(RObjectType.STR, self._strings())
        elif kind == _RAW:
            result = nothing
            self.file.seek(self.parse_int(), io.SEEK_CUR)
        elif kind in (_PERSISTENT, _PACKAGE, _WEAK_REFERENCE):
            references.append(result := nothing)
            if kind != _WEAK_REFERENCE:
                self.parse_int()
                self._strings()
        elif kind in (_BASE_NAMESPACE, _UNBOUND):
            result = nothing
        else:
            self.file.seek(start)
            return super().parse_R_object(references, bytecode_rep_list, info_int)
        if flags & _HAS_ATTRIBUTES:
            result.attributes = self.parse_R_object(references, bytecode_rep_list)
        return result

    def parse_int(self) -> int:
        return int(struct.unpack(">i", self.file.read(4))[0])

    def _strings(self) -> list[str | None]:
        read, texts = self.file.read, []
        for _ in range(self.parse_int()):
            flags, size = _TWO_INTEGERS.unpack(read(_TWO_INTEGERS.size))
            texts.append(decoded(read(size) if size >= 0 else None, flags >> _FLAGS_SHIFT))
        return texts


def _object(kind: RObjectType, value: Any) -> RObject:
    info = RObjectInfo(kind, object=False, attributes=False, tag=False, gp=0, reference=0)
    return RObject(info, value, None)
