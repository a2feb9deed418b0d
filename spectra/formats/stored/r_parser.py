"""rdata's parser, held to limits: a few bytes of an R file can stand for millions of objects."""

from functools import partial
from typing import Any

from rdata.parser import DEFAULT_ALTREP_MAP, RData
from rdata.parser._xdr import ParserXDR

# Each string and each element of a list takes some 400 bytes once it is parsed.
_MAX_OBJECTS = 3_000_000
# R stores 1:n as its length and its start.
_MAX_NUMBERS_IN_SEQUENCES = 10_000_000
_REMEDY = "Save only the spectra and their lab values, with saveRDS(x, file)."


def parse(data: memoryview) -> RData:
    try:
        return _LimitedParser(data).parse_all()
    except NotImplementedError as error:
        raise ValueError(f"it holds an object that only R reads ({error}). {_REMEDY}") from None
    except RecursionError:
        raise ValueError(f"its objects are too many, or nested too deeply. {_REMEDY}") from None


class _LimitedParser(ParserXDR):
    def __init__(self, data: memoryview) -> None:
        expanders = {name: partial(self._expand, name) for name in DEFAULT_ALTREP_MAP}
        super().__init__(data, expand_altrep=True, altrep_constructor_dict=expanders)
        self.n_objects = 0
        self.n_numbers_in_sequences = 0

    def parse_R_object(self, *args: Any, **kwargs: Any) -> Any:
        self._check_room(1)
        self.n_objects += 1
        return super().parse_R_object(*args, **kwargs)

    def _parse_vector_value(self, *args: Any, **kwargs: Any) -> Any:
        start = self.file.tell()
        self._check_room(self.parse_int())
        self.file.seek(start)
        return super()._parse_vector_value(*args, **kwargs)

    def _parse_bytecode(self, reference_list: Any, bytecode_rep_list: Any = None) -> Any:
        if bytecode_rep_list is None:
            start = self.file.tell()
            self._check_room(self.parse_int())
            self.file.seek(start)
        return super()._parse_bytecode(reference_list, bytecode_rep_list)

    def _expand(self, name: bytes, state: Any) -> Any:
        if name.startswith(b"compact_"):
            self.n_numbers_in_sequences += abs(state.value[0])
            if self.n_numbers_in_sequences > _MAX_NUMBERS_IN_SEQUENCES:
                raise ValueError(f"its sequences hold over {_MAX_NUMBERS_IN_SEQUENCES:,} numbers. {_REMEDY}")
        if name == b"deferred_string":
            n_strings = len(state.value[0].value)
            self._check_room(n_strings)
            self.n_objects += n_strings
        return DEFAULT_ALTREP_MAP[name](state)

    def _check_room(self, n_more: int) -> None:
        if self.n_objects + n_more > _MAX_OBJECTS:
            raise ValueError(f"it holds over {_MAX_OBJECTS:,} strings and list elements. {_REMEDY}")
