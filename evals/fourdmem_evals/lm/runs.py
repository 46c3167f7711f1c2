"""`fourdmem eval --model`: run our lm-eval tasks, and report them as any other task."""

import sys
from contextlib import redirect_stdout
from importlib.util import find_spec
from typing import Any

from fourdmem.errors import BadInputError, FourdmemError, UnavailableError
from fourdmem_evals.datasets import DataSet
from fourdmem_evals.lm import TASK_FOLDER
from fourdmem_evals.results import US, Measured
from fourdmem_evals.runs import Model
from fourdmem_evals.stats import mean, share

_SYSTEMS = {"slice": US, "history": "the whole history", "none": "no memory"}


def ask(task: str, data: DataSet, model: Model) -> Measured:
    systems = {f"fourdmem_{task}_{condition}": name for condition, name in _SYSTEMS.items()}
    if task == "math":
        systems = {"fourdmem_math": "the model"}
    samples = _evaluate(list(systems), data, model)
    scores = []
    for name, system in systems.items():
        rows = sorted(samples[name], key=lambda row: row["doc_id"])
        sources = [row["doc"]["source"] for row in rows]
        scores.append(share("accuracy", system, [row["acc"] for row in rows], sources))
        if task == "recall":
            scores.append(share("word F1", system, [row["f1"] for row in rows], sources))
        scores.append(mean("prompt tokens", system, [row["prompt_tokens"] for row in rows]))
    return Measured(scores)


def _evaluate(names: list[str], data: DataSet, model: Model) -> dict[str, list[dict[str, Any]]]:
    if not find_spec("lm_eval"):
        raise UnavailableError("--model needs lm-eval: pip install 'fourdmem[evals]'")
    from lm_eval import simple_evaluate
    from lm_eval.api.registry import get_model
    from lm_eval.tasks import TaskManager

    try:
        get_model(model.name)
    except (KeyError, ValueError):
        problem = f"lm-eval has no model type {model.name!r}; try local-chat-completions or hf"
        raise BadInputError(problem) from None
    except ImportError as error:
        raise UnavailableError(f"the model type {model.name} cannot load: {error}") from None
    metadata: dict[str, Any] = {"data": str(data.path), "most": model.limit}
    manager = TaskManager(include_path=TASK_FOLDER, include_defaults=False, metadata=metadata)
    try:
        with redirect_stdout(sys.stderr):
            results: Any = simple_evaluate(
                model=model.name,
                model_args=model.arguments,
                tasks=list(names),
                task_manager=manager,
                apply_chat_template="chat" in model.name,
                bootstrap_iters=0,
            )
    except FourdmemError:
        raise
    # Each of lm-eval's backends fails in its own types.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise UnavailableError(f"the model failed: {type(error).__name__}: {cause}") from error
    samples: dict[str, list[dict[str, Any]]] = results["samples"]
    return samples
