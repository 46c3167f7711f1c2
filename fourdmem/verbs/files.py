"""Writing a file that holds some of a store's contents."""

from pathlib import Path

from fourdmem.errors import BadInputError


def write_private(file: Path, text: str) -> None:
    """Whole or not at all, and readable by its user alone, as the store is."""
    from fourdmem_harness.files import write_file

    try:
        write_file(file, text, private=True)
    except OSError as error:
        raise BadInputError(f"cannot write {file}: {error.strerror}") from None
