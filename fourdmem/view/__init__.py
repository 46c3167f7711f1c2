"""`fourdmem view`: the palace as one HTML page that needs nothing else."""

import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import Any


def render(palace: dict[str, Any]) -> str:
    page, style, script = (
        files(__name__).joinpath(f"palace.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    # With no "<" in the data, no note can end the element that holds it.
    data = json.dumps(palace, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return Template(page).substitute(style=style, script=script, digest=digest, data=data)
