"""How another program starts this installation of fourdmem."""

import sys


def own_command() -> list[str]:
    # Absolute, as a client's PATH rarely has the virtual environment. With -P, a folder named
    # fourdmem in the project is not imported in our place.
    return [sys.executable, "-P", "-m", "fourdmem"]
