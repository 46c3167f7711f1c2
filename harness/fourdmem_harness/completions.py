"""The text of what a model said, from the shapes that trainers, samplers and APIs hand over."""

from collections.abc import Mapping
from numbers import Number

_SPEAKERS = ("assistant", "model")
_TEXT_KEYS = ("content", "text", "message", "choices", "generated_text", "response", "completion")


def responses_in(value: object) -> list[str]:
    """One text for each sample. A conversation is one sample: its assistant's last message.

    A missing response is an empty one. Raises a ValueError for a shape that holds no text.
    """
    if isinstance(value, str):
        return [value]
    if value is None or isinstance(value, Number):
        return ["" if value is None or value != value else str(value)]
    if isinstance(value, Mapping):
        if "role" in value:
            return [_said(value.get("content")) if value["role"] in _SPEAKERS else ""]
        for key in _TEXT_KEYS:
            if key in value:
                return responses_in(value[key])
    elif isinstance(value, list | tuple):
        if value and all(isinstance(each, Mapping) and "role" in each for each in value):
            spoken = [message for message in value if message["role"] in _SPEAKERS]
            return responses_in(spoken[-1] if spoken else None)
        return [text for each in value for text in responses_in(each)]
    raise ValueError("neither text, chat messages nor a list of them")


def _said(content: object) -> str:
    """Of a message in parts, only the text parts count: not its reasoning, nor its tool calls."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type", "text") == "text")
    return "".join(responses_in(content))
