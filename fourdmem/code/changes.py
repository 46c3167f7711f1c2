"""Whether the code that a note cites is still as it was."""

from fourdmem.code.checkout import Checkout, Source
from fourdmem.storage.citations import Cited


def has_changed(cited: Cited, checkout: Checkout) -> bool:
    """Lines that only moved, within their file or with it, are no change."""
    if not cited.fingerprint:
        return False
    if source := checkout.source(cited.path):
        return not _holds(source, cited)
    renamed = checkout.renamed_since(cited.commit) if cited.commit else {}
    # Seen from another project, every file would seem to be gone.
    if renamed is None or (not cited.commit and cited.root != str(checkout.root)):
        return False
    homes = [renamed.get(cited.path), *checkout.named(cited.path.rpartition("/")[2])]
    sources = (checkout.source(path) for path in homes if path)
    return not any(_holds(source, cited) for source in sources if source)


def _holds(source: Source, cited: Cited) -> bool:
    if not cited.first:
        return source.whole() == cited.fingerprint
    # A line such as `return None` may stand elsewhere too, so it is the count that tells.
    return source.copies(cited.fingerprint) >= cited.copies
