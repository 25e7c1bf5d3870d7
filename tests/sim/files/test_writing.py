import csv
import errno
import gzip
import os
import subprocess
import sys

import pytest

from pcl_sim.files import write_csv
from pcl_sim.files.atomic import atomic_path


def read_back(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "＝1", "-1+1"])
def test_text_never_becomes_a_formula(tmp_path, text):
    write_csv(tmp_path / "out.csv", [text], [[text]])
    assert read_back(tmp_path / "out.csv") == [[f"'{text}"]] * 2


def test_other_values_stay_as_they_are(tmp_path):
    write_csv(tmp_path / "out.csv", ["a"], [["-1", "+1", "-", -0.5, None, 'São, "P"', "a\r=b"]])
    assert read_back(tmp_path / "out.csv")[1] == ["-1", "+1", "-", "-0.5", "", 'São, "P"', "a\n=b"]


def test_decimal_commas_and_compression(tmp_path):
    write_csv(tmp_path / "out.csv.gz", ["a", "b"], [[0.5, "v1.2"]], delimiter=";", decimal=",")
    assert gzip.decompress((tmp_path / "out.csv.gz").read_bytes()) == b"a;b\n0,5;v1.2\n"


def test_a_failure_leaves_the_old_file_and_nothing_else(saved):
    file = saved("old")
    with pytest.raises(ZeroDivisionError):
        write_csv(file, ["a"], ([1 / n] for n in (1, 0)))
    assert file.read_text() == "old"
    assert list(file.parent.iterdir()) == [file]


def test_a_link_and_its_target_s_permissions_are_kept(saved, tmp_path):
    target, link = saved("old"), tmp_path / "link.csv"
    target.chmod(0o600)
    link.symlink_to(target)
    with atomic_path(link) as temporary:
        temporary.write_text("new")
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (True, "new", 0o600)


@pytest.mark.parametrize(("name", "message"), [(".", "is a folder"), ("no/out.csv", "does not exist")])
def test_a_path_that_cannot_be_written(tmp_path, name, message):
    with pytest.raises(OSError, match=message):
        write_csv(tmp_path / name, ["a"], [])


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EFBIG, errno.EACCES])
@pytest.mark.parametrize("names_the_temporary_file", [False, True])
def test_an_error_in_writing_names_the_file(tmp_path, code, names_the_temporary_file):
    with pytest.raises(OSError) as error, atomic_path(tmp_path / "out.csv") as temporary:
        raise OSError(code, os.strerror(code), temporary if names_the_temporary_file else None)
    assert (error.value.errno, error.value.filename) == (code, str(tmp_path / "out.csv"))
    assert not list(tmp_path.iterdir())


def test_text_that_the_encoding_lacks(tmp_path):
    with pytest.raises(ValueError, match=r"out\.csv: 'Ł' cannot be written in cp1252"):
        write_csv(tmp_path / "out.csv", ["Łąka"], [], encoding="cp1252")


WRITER = """
import sys
from pcl_sim.files.atomic import atomic_path
with atomic_path(sys.argv[1]) as temporary:
    temporary.write_text("half")
    print(flush=True)
    input()
"""


def test_only_a_killed_writer_s_folder_is_removed(tmp_path):
    own = tmp_path / ".pcl-abcd1234" / "slow.csv"
    own.parent.mkdir()
    own.write_text("mine")
    command = [sys.executable, "-c", WRITER, tmp_path / "slow.csv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        write_csv(tmp_path / "out.csv", ["a"], [])
        assert sorted(file.read_text() for file in tmp_path.glob(".pcl-*/slow.csv")) == ["half", "mine"]
        writer.kill()
        writer.wait()
    write_csv(tmp_path / "out.csv", ["a"], [])
    assert set(tmp_path.rglob("*")) == {own.parent, own, tmp_path / "out.csv"}


def test_two_writers_in_one_process_leave_each_other_alone(tmp_path):
    with atomic_path(tmp_path / "a.txt") as temporary:
        temporary.write_text("a")
        write_csv(tmp_path / "b.csv", ["b"], [])
    assert sorted(file.read_text() for file in tmp_path.iterdir()) == ["a", "b\n"]


def test_a_full_disk_is_reported_though_the_writer_s_cleanup_fails(tmp_path):
    with pytest.raises(OSError, match=r"No space.*out\.pdf"), atomic_path(tmp_path / "out.pdf"):
        try:
            raise OSError(errno.ENOSPC, "No space left on device")
        finally:
            raise AttributeError  # as matplotlib's PDF writer does


def test_the_scratch_folder_is_an_ordinary_one_and_a_private_file_stays_private(saved, tmp_path):
    (tmp_path / "plain").mkdir()
    target = saved("old")
    target.chmod(0o600)
    with atomic_path(target) as temporary:
        assert temporary.parent.stat().st_mode == (tmp_path / "plain").stat().st_mode
        assert temporary.stat().st_mode == target.stat().st_mode
