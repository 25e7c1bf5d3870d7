import csv
import gzip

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
