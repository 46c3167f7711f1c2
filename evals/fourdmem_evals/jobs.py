"""Which tasks run on which data, given what the user named."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fourdmem.errors import BadInputError
from fourdmem_evals.datasets import DataSet, read_data
from fourdmem_evals.tasks import TASKS

SHIPPED = Path(__file__).parent / "data"

Job = tuple[str, DataSet]


def choose(tasks: Sequence[str], paths: Sequence[Path]) -> list[Job]:
    """Read all the data first, so that a bad file is refused before anything slow starts."""
    tasks = list(dict.fromkeys(tasks))
    if unknown := [name for name in tasks if name not in TASKS]:
        raise BadInputError(f"unknown task {unknown[0]!r}; choose from {', '.join(TASKS)}")
    if not paths:
        return [(task, data) for task in tasks or TASKS for data in shipped(task)]
    jobs: list[Job] = []
    for path in paths:
        jobs += _in_folder(path, tasks) if path.is_dir() else _in_file(path, tasks)
    for task in tasks:
        if not TASKS[task].shapes:
            jobs += [(task, data) for data in shipped(task)]
        elif task not in dict(jobs):
            raise BadInputError(f"--data holds nothing for the task {task}")
    return jobs


def shipped(task: str) -> list[DataSet]:
    files = sorted((SHIPPED / task).glob("*.jsonl"))
    sets = [read_data(file, f"built-in {file.stem} (model-written)") for file in files]
    return sets or [DataSet("built-in (generated)", [])]


def built_in_problems() -> DataSet:
    """What `math` asks a model. Without one it grades the checker, on answers already given."""
    return read_data(SHIPPED / "problems.jsonl", "built-in problems (model-written)")


def _in_file(path: Path, tasks: Sequence[str]) -> list[Job]:
    data = read_data(path)
    readers = [name for name in tasks or TASKS if TASKS[name].shapes]
    if not readers:
        raise BadInputError(f"the task {tasks[0]} makes its own data, and takes no --data")
    if jobs := [(task, data) for task in _tasks_of(data) if task in readers]:
        return jobs
    if len(tasks) == 1:
        # The task itself can best say which field is missing.
        return [(tasks[0], data)]
    raise data.records[0].error(f"fits none of the tasks {', '.join(readers)}")


def _in_folder(folder: Path, tasks: Sequence[str]) -> list[Job]:
    jobs = [job for job in _recognised(folder) if not tasks or job[0] in tasks]
    if not jobs:
        raise BadInputError(f"{folder} holds no data for {', '.join(tasks) or 'any task'}")
    return jobs


def _recognised(folder: Path) -> Iterator[Job]:
    for path in sorted([*folder.rglob("*.jsonl"), *folder.rglob("*.json")]):
        data = read_data(path, path.relative_to(folder).as_posix())
        for task in _tasks_of(data):
            yield task, data


def _tasks_of(data: DataSet) -> list[str]:
    """Those whose shape it fits best. Several tasks may read one shape."""
    keys = set(data.records[0].fields)
    fits = [(len(s), name) for name, task in TASKS.items() for s in task.shapes if s <= keys]
    return [name for size, name in fits if size == max(fits)[0]]
