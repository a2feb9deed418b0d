"""`help()` is enough to work from: numpydoc lints everything that a user can reach."""

import inspect
import re
import sys

import pytest
from numpydoc.validate import validate

import spectra as sp

# A summary; known sections in order; each argument listed and described; the result described; an example.
RULES = {"GL06", "GL07", "GL08", "SS01", "PR01", "PR02", "PR03", "PR07", "PR10", "RT01", "RT03", "EX01"}


def is_ours(item):
    return getattr(item, "__module__", "").startswith("spectra.")


def methods_of(cls):
    members = inspect.getmembers(cls, inspect.isroutine)
    return [method for name, method in members if not name.startswith("_") and is_ours(method)]


def result_classes(function):
    """The classes of ours that a function's return annotation names."""
    annotation = inspect.signature(function).return_annotation
    namespace = vars(sys.modules[function.__module__])
    named = [namespace.get(word) for word in re.findall(r"\w+", str(annotation))]
    return [item for item in named if inspect.isclass(item) and is_ours(item)]


def exported():
    functions_and_classes = [getattr(sp, name) for name in sp.__all__]
    transforms = [getattr(sp.transforms, name) for name in sp.transforms.__all__]
    return [item for item in functions_and_classes + transforms if callable(item)]


def reachable():
    """The exported names, their methods, the results of those, and so on."""
    found = {}
    waiting = exported()
    while waiting:
        item = waiting.pop()
        name = f"{item.__module__}.{item.__qualname__}"
        if name not in found:
            found[name] = item
            waiting += methods_of(item) if inspect.isclass(item) else result_classes(item)
    return dict(sorted(found.items()))


PUBLIC = reachable()
CLASSES = [name for name, item in PUBLIC.items() if inspect.isclass(item)]
FUNCTIONS = [name for name in PUBLIC if name not in CLASSES]


@pytest.mark.parametrize("name", PUBLIC)
def test_the_docstring_is_complete(name):
    rules = RULES
    if name in CLASSES and PUBLIC[name] not in exported():
        # Users never construct a result, so it lists attributes and no arguments.
        rules = RULES - {"PR01"}
    faults = [f"{code}: {text}" for code, text in validate(name)["errors"] if code in rules]
    assert not faults


@pytest.mark.parametrize("name", CLASSES)
def test_each_public_property_is_described(name):
    properties = inspect.getmembers(PUBLIC[name], lambda member: isinstance(member, property))
    ours = [(label, member) for label, member in properties if is_ours(member.fget)]
    assert not [label for label, member in ours if not label.startswith("_") and not member.__doc__]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_result_has_a_real_type(name):
    annotation = inspect.signature(PUBLIC[name]).return_annotation
    assert str(annotation) not in ("Any", "typing.Any")
