"""`fourdmem view`: what the agents believe, as one HTML page that needs nothing else."""

import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import Any


def render(contents: dict[str, Any]) -> str:
    page, style, *scripts = (
        files(__name__).joinpath(name).read_text("utf-8")
        for name in ("page.html", "page.css", "map.js", "page.js")
    )
    script = "\n".join(scripts)
    # With no "<" in the data, no note can end the element that holds it.
    data = json.dumps(contents, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return Template(page).substitute(style=style, script=script, digest=digest, data=data)
