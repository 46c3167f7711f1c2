import itertools
import time

import pytest

from fourdmem.agent.hook import Hook
from fourdmem.capture import windows
from fourdmem.capture.messages import Message


@pytest.fixture
def window(tmp_path, monkeypatch):
    """Opens a client's window, whose hooks run in this process."""
    project = tmp_path / "shop"
    (project / ".git").mkdir(parents=True)
    sessions = (f"session-{number}" for number in itertools.count())

    class Window:
        root = project

        def __init__(self, process=None, capture=True):
            self.session, self.capture = next(sessions), capture
            self.process = process or windows.os.getppid()

        def send(self, event, **fields):
            monkeypatch.setattr(windows, "client_process", lambda: self.process)
            fields = {"session_id": self.session, "cwd": str(project)} | fields
            message = Message(event, fields, time.time_ns() // 1000)
            return Hook(message, None, None, capture=self.capture).run()

        def start(self, source="startup"):
            return self.send("session-start", source=source)

        def clear(self):
            self.send("session-end", reason="clear")
            self.session = next(sessions)
            return self.start("clear")

        def ask(self, prompt, **fields):
            return self.send("user-prompt-submit", prompt=prompt, **fields)

        def use(self, tool, response=None, **given):
            return self.send(
                "post-tool-use", tool_name=tool, tool_input=given, tool_response=response
            )

        def conclude(self, text):
            return self.send("stop", last_assistant_message=text)

    return Window


@pytest.fixture
def captured(memory):
    """The notes in force, as (source, text), in the current plan or in the one of a goal."""

    def listed(goal=None):
        memory.catch_up()
        reader = memory.for_agent("default")
        reader.agent.goal = goal or reader.agent.goal
        return [(note.source, note.text) for note in reader.list()]

    return listed
