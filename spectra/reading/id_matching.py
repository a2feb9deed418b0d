"""Match the names of scans to a laboratory's sample ids."""

import re
from collections import defaultdict
from collections.abc import Iterable

from spectra._utils.ids import id_key
from spectra._utils.messages import format_list

_FILE_SUFFIXES = re.compile(r"(\.(asd|sco|ref|sed|sig|spc|spa|sp|dpt|txt|csv|jdx|dx))+$")
_REPLICATE = re.compile(
    r"(?P<sample>.+?)("
    r"[_.\-# ]*(?P<word>rep|replicate|scan)[_.\-# ]*\w{1,3}"  # A1_rep2
    r"|[_.\-# ]+(r?\d{1,3}|[a-z])"  # A1.2, A1_r2, A1-b
    r"| ?\(\d{1,3}\)"  # A1 (2)
    r")"
)
# ASD software appends five digits to the name that the user types.
_SEPARATED_COUNTER = re.compile(r"(?P<sample>.+?)[_.\-]\d{4,5}")
_ATTACHED_COUNTER = re.compile(r"(?P<sample>.+)\d{5}")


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

        # Five closing digits are a counter in ASD files, and in sets where no name is a lab id as it stands.
        none_as_they_stand = not any(matches)
        for row, (name, file) in enumerate(zip(names, files, strict=True)):
            if matches[row] is None:
                is_asd = name.casefold().endswith(".asd") or file.lower().endswith(".asd")
                matches[row] = self._find_extended(name, has_counter=none_as_they_stand or is_asd)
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

    def _find_extended(self, name: str, *, has_counter: bool) -> str | None:
        """The id that a name extends by an instrument's counter, a replicate mark, or both."""
        stem = _FILE_SUFFIXES.sub("", name.casefold().strip())
        counted = _SEPARATED_COUNTER.fullmatch(stem)
        if not counted and has_counter:
            counted = _ATTACHED_COUNTER.fullmatch(stem)
        if not counted:
            return self._find_replicated(stem)
        uncounted = counted["sample"]
        return self._find_same(uncounted) or self._find_replicated(stem) or self._find_replicated(uncounted)

    def _find_replicated(self, name: str) -> str | None:
        replicate = _REPLICATE.fullmatch(name)
        if not replicate:
            return None
        if not replicate["word"] and id_key(replicate["sample"]) in self._keys_with_subsamples:
            return None
        return self._find_same(replicate["sample"])
