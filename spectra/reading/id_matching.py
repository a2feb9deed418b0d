"""Match the names of scans to a laboratory's sample ids."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from spectra._utils.ids import id_key
from spectra._utils.messages import format_list

_FILE_SUFFIX = re.compile(r"(\.(asd|sco|ref|sed|sig|spc|spa|sp|dpt|txt|csv|jdx|dx))+$")
_REPLICATE = re.compile(
    r"(.+?)([_.\-# ]*(rep|replicate|scan)[_.\-# ]*\w{1,3}|[_.\-# ]+(r?\d{1,3}|[a-z])| ?\(\d{1,3}\))"
)
# ASD software appends five digits to the name that the user types.
_COUNTER = re.compile(r"(.+?)[_.\-]\d{4,5}|(.+)\d{5}")


def by_pattern(names: Iterable[str], pattern: str) -> list[str]:
    """What the first group of `pattern` (or all of it) finds in each name."""
    try:
        form = re.compile(pattern)
    except re.error as error:
        raise ValueError(f"id_pattern={pattern!r} is no regular expression: {error}.") from None
    found = [(name, form.search(name)) for name in names]
    if missed := [name for name, match in found if not match or not match[min(1, form.groups)]]:
        raise ValueError(f"id_pattern={pattern!r} finds no id in {format_list(missed)}. Widen the pattern.")
    return [match[min(1, form.groups)] for _, match in found if match]


class LabIds:
    """A laboratory's ids, and the one that each scan belongs to."""

    def __init__(self, ids: Iterable[str]) -> None:
        self.ids = dict.fromkeys(filter(None, ids))
        self.by_key: dict[str, list[str]] = defaultdict(list)
        for name in self.ids:
            self.by_key[id_key(name)].append(name)
        # Where the lab lists A1 and A1.1, an unlisted A1.2 is another sample and no replicate of A1.
        self.parents = {
            id_key(match[1]) for name in self.ids if (match := _REPLICATE.fullmatch(name.casefold()))
        }

    def same(self, name: str) -> str | None:
        """The id that differs at most in case, spaces or a file suffix."""
        if name in self.ids:
            return name
        found: list[Any] = (
            self.by_key.get(id_key(name)) or self.by_key.get(_FILE_SUFFIX.sub("", id_key(name))) or [None]
        )
        if len(found) > 1:
            raise ValueError(
                f"The scan {name!r} could belong to any of the lab's {format_list(found)}. Make them alike."
            )
        return found[0]

    def of_replicate(self, name: str, format_count: bool) -> str | None:
        """The id that a name extends by a replicate mark or, if `format_count`, by an instrument's counter."""
        format_count = format_count or name.casefold().endswith(".asd")
        stems = [_FILE_SUFFIX.sub("", name.casefold().strip())]
        if (match := _COUNTER.fullmatch(stems[0])) and (match[1] or format_count):
            if found := self.same(match[1] or match[2]):
                return found
            stems.append(match[1] or match[2])
        for stem in stems:
            match = _REPLICATE.fullmatch(stem)
            if (
                match
                and (match[3] or id_key(match[1]) not in self.parents)
                and (found := self.same(match[1]))
            ):
                return found
        return None

    def match(self, names: list[str], files: list[str]) -> list[str | None]:
        found = [
            self.same(name) or (self.same(file) if file else None)
            for name, file in zip(names, files, strict=True)
        ]
        # Five closing digits are a counter in ASD files, and in sets where no name is a lab id as it stands.
        format_count = not any(found)
        return [
            one or self.of_replicate(name, format_count or file.lower().endswith(".asd"))
            for one, name, file in zip(found, names, files, strict=True)
        ]
