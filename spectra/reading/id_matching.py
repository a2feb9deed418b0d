"""Match the names of scans to a laboratory's sample ids."""

import re
import string
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from spectra._utils.ids import id_key
from spectra._utils.messages import format_list

_FILE_SUFFIXES = re.compile(r"(\.(asd|sco|ref|sed|sig|spc|spa|sp|dpt|txt|csv|jdx|dx))+$")
_REPLICATE = re.compile(
    r"(?P<sample>.+?)("
    r"[_.\-# ]*(?P<word>rep|replicate|scan)[_.\-# ]*(\d{1,3}|[a-z])"  # A1_rep2
    r"|[_.\-# ]+(r?(?P<number>\d{1,3})|(?P<letter>[a-z]))"  # A1.2, A1_r2, A1-b
    r"| ?\((?P<copy>\d{1,3})\)"  # A1 (2)
    r")"
)
# ASD software appends five digits to the name that the user types. Without a leading zero, four are a year.
_SEPARATED_COUNTER = re.compile(r"(?P<sample>.+?)[_.\-]0\d{3,4}")
_ATTACHED_COUNTER = re.compile(r"(?P<sample>.+)0\d{4}")
_ASD_COUNTER = re.compile(r"(?P<sample>.+?)[_.\-]?\d{5}")
# A counter takes nearly every number up to its last, whereas depths of 5, 10 and 30 do not.
_MIN_SHARE_COUNTED = 0.75
_ALWAYS_A_COUNT = 3


def extract_ids(names: Iterable[str], pattern: str) -> list[str]:
    """What the first group of `pattern` (or all of it) finds in each name."""
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise ValueError(f"id_pattern={pattern!r} is no regular expression: {error}.") from None
    group = 1 if compiled.groups else 0

    ids = []
    missed = []
    for name in names:
        match = compiled.search(name)
        if match and match[group]:
            ids.append(match[group])
        else:
            missed.append(name)
    if missed:
        raise ValueError(f"id_pattern={pattern!r} finds no id in {format_list(missed)}. Widen the pattern.")
    return ids


class _Extension(NamedTuple):
    """The lab id that a scan's name begins with, and the count in its suffix: 2 for "-2" and for "-b"."""

    lab_id: str | None
    number: int = 0
    says_replicate: bool = False


class LabIds:
    """A laboratory's ids, and the one that each scan belongs to."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._ids = dict.fromkeys(filter(None, ids))
        self._ids_by_key: dict[str, list[str]] = defaultdict(list)
        # Where the lab lists A1 and A1.1, an unlisted A1.2 is another sample and no replicate of A1.
        self._keys_with_subsamples = set()
        for lab_id in self._ids:
            self._ids_by_key[id_key(lab_id)].append(lab_id)
            subsample = _REPLICATE.fullmatch(lab_id.casefold())
            if subsample:
                self._keys_with_subsamples.add(id_key(subsample["sample"]))

    def match(self, names: list[str], files: list[str]) -> list[str | None]:
        """The lab id of each scan, or None. `files` has the name of each scan's own file, or ""."""
        matches = []
        for name, file in zip(names, files, strict=True):
            lab_id = self._find_same(name)
            if lab_id is None and file:
                lab_id = self._find_same(file)
            matches.append(lab_id)
        if all(matches):
            return matches

        # Five closing digits are a counter in ASD files, and in sets where no name is a lab id as it stands.
        scanned_as_they_stand = set(matches) - {None}
        extended = {}
        for row, (name, file) in enumerate(zip(names, files, strict=True)):
            if matches[row] is None:
                is_asd = name.casefold().endswith(".asd") or file.lower().endswith(".asd")
                extended[row] = self._find_extended(name, is_asd, may_be_attached=not scanned_as_they_stand)

        counted = _numbers_of_a_counter(found.number for found in extended.values())
        with_other_suffixes = {found.lab_id for found in extended.values() if found.number not in counted}
        for row, found in extended.items():
            # Beside a scan named P1, or one named P1-30, a scan named P1-2 is another soil.
            is_doubtful = found.lab_id in scanned_as_they_stand or found.lab_id in with_other_suffixes
            if found.says_replicate or not is_doubtful:
                matches[row] = found.lab_id
        return matches

    def _find_same(self, name: str) -> str | None:
        """The id that differs at most in case, spaces or a file suffix."""
        if name in self._ids:
            return name
        key = id_key(name)
        candidates = self._ids_by_key.get(key) or self._ids_by_key.get(_FILE_SUFFIXES.sub("", key))
        if not candidates:
            return None
        if len(candidates) > 1:
            raise ValueError(
                f"The scan {name!r} could belong to any of the lab's {format_list(candidates)}. "
                "Make them alike."
            )
        return candidates[0]

    def _find_extended(self, name: str, is_asd: bool, *, may_be_attached: bool) -> _Extension:
        """The id that a name extends by an instrument's counter, a replicate mark, or both."""
        stem = _FILE_SUFFIXES.sub("", name.casefold().strip())
        counted = _SEPARATED_COUNTER.fullmatch(stem)
        if not counted and is_asd:
            counted = _ASD_COUNTER.fullmatch(stem)
        if not counted and may_be_attached:
            counted = _ATTACHED_COUNTER.fullmatch(stem)
        if not counted:
            return self._find_replicated(stem)

        lab_id = self._find_same(counted["sample"])
        if lab_id:
            return _Extension(lab_id)
        with_counter = self._find_replicated(stem)
        return with_counter if with_counter.lab_id else self._find_replicated(counted["sample"])

    def _find_replicated(self, name: str) -> _Extension:
        replicate = _REPLICATE.fullmatch(name)
        if not replicate:
            return _Extension(None)
        sample = replicate["sample"]
        if replicate["word"]:
            return _Extension(self._find_same(sample), says_replicate=True)
        if id_key(sample) in self._keys_with_subsamples:
            return _Extension(None)
        if replicate["letter"]:
            number = string.ascii_lowercase.index(replicate["letter"]) + 1
        else:
            number = int(replicate["number"] or replicate["copy"])
        return _Extension(self._find_same(sample), number)


def _numbers_of_a_counter(numbers: Iterable[int]) -> set[int]:
    """Those of the suffixes that counting the scans would give."""
    counted = {0}
    for n_seen, number in enumerate(sorted(set(numbers) - {0}), start=1):
        if number <= _ALWAYS_A_COUNT or n_seen >= _MIN_SHARE_COUNTED * number:
            counted.add(number)
    return counted
