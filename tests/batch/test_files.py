import os
import stat

import pytest

from fourdmem_harness.files import replacing, write_file


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(tmp_path):
    write_file(tmp_path / "a", "é")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "a") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a": "é".encode()}


def test_permissions_are_usual_kept_or_private(tmp_path):
    path, plain = tmp_path / "a", tmp_path / "plain"
    plain.touch()
    write_file(path, "")
    assert mode(path) == mode(plain)
    path.chmod(0o640)
    write_file(path, "")
    assert mode(path) == 0o640
    with replacing(path, private=True) as file:
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) == 0o600
    assert mode(path) == 0o600
    write_file(tmp_path / "new" / "b", "", private=True)
    assert mode(tmp_path / "new") == 0o700


def test_a_link_stays_a_link_and_a_pipe_a_pipe(tmp_path):
    (tmp_path / "link").symlink_to("real")
    write_file(tmp_path / "link", b"x")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").read_bytes() == b"x"
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_file(tmp_path / "pipe", b"y")
    assert os.read(reader, 9) == b"y"
    os.close(reader)


def test_a_named_draft_that_a_kill_left_is_cleared(tmp_path):
    (tmp_path / "draft").write_text("left over")
    write_file(tmp_path / "a", b"x", draft_name="draft")
    assert [path.name for path in tmp_path.iterdir()] == ["a"]
