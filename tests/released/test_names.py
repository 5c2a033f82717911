"""A name that any release offered is still there, and takes what it took."""

import json
import pickle
import pkgutil
from pathlib import Path

import pytest

from primer_lib._pickles import MOVED
from tests.released.public_names import public_names

STORED = {
    path.parent.name: json.loads(path.read_text("utf8"))
    for path in sorted(Path(__file__).parent.glob("*/names.json"))
}
each_release = pytest.mark.parametrize("stored", STORED.values(), ids=STORED)


@each_release
def test_every_name_takes_the_same_arguments(stored):
    today = public_names()
    assert sorted(stored.keys() - today.keys()) == []
    for name, (by_position, by_name, _) in stored.items():
        assert today[name][0][: len(by_position)] == by_position, name
        assert set(by_name) <= {*today[name][0], *today[name][1]}, name


@each_release
def test_a_pickle_finds_every_class_and_function_at_its_old_home(stored):
    for name, (_, _, home) in stored.items():
        if home and ".course" not in name:
            reference = f"c{home}\n{name.rpartition('.')[2]}\n.".encode()
            assert pickle.loads(reference) is pkgutil.resolve_name(name)


def test_only_modules_that_a_release_had_are_forwarded():
    homes = {entry[2] for names in STORED.values() for entry in names.values()}
    for public, files in MOVED.items():
        for file in files.split():
            assert f"primer_lib.{public}._{file}" in homes
