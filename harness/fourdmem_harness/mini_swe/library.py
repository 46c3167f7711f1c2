"""The parts of mini-swe-agent that we use, imported with its and litellm's side effects off."""

import logging
import os

os.environ.update(
    MSWEA_SILENT_STARTUP="1",
    # Otherwise litellm fetches a price list, and loads any .env that it finds above itself.
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_MODE="PRODUCTION",
)
os.environ.setdefault("MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT", "2")

from minisweagent import Model
from minisweagent.agents.default import DefaultAgent
from minisweagent.config import builtin_config_dir, get_config_from_spec
from minisweagent.environments.local import LocalEnvironment
from minisweagent.models import get_model
from minisweagent.models.test_models import DeterministicModel, make_output

from fourdmem_harness.mini_swe import NO_COST_LIMIT

__all__ = ["DefaultAgent", "LocalEnvironment", "Model", "named_model", "scripted_model"]


def named_model(name: str, api_base: str | None, seconds: int) -> Model:
    """Any model that litellm knows. Keys come from the environment, never from an argument.

    One with no known price is charged nothing, which a warning says.
    """
    import litellm

    litellm.suppress_debug_info = True
    litellm.telemetry = False
    # The bundled settings cut long command output, which the class's defaults do not.
    config = get_config_from_spec(builtin_config_dir / "mini.yaml")["model"]
    config["model_kwargs"]["timeout"] = seconds
    if api_base:
        config["model_kwargs"]["api_base"] = api_base
        if "OPENAI_API_KEY" not in os.environ and name.startswith("openai/"):
            config["model_kwargs"]["api_key"] = "none"  # the client insists on one
    model = get_model(name, config | {"cost_tracking": "ignore_errors"})
    # Asked last, since making the model registers the user's own prices.
    if not _has_price(name):
        logging.getLogger(__name__).warning(
            "no price is known for %s, so %s: only the step and time limits do", name, NO_COST_LIMIT
        )
    return model


def _has_price(name: str) -> bool:
    """Whether a reply would be charged for, by the call that mini-swe-agent makes for each."""
    from litellm.cost_calculator import completion_cost
    from litellm.types.utils import ModelResponse, Usage

    usage = Usage(prompt_tokens=1000, completion_tokens=1000, total_tokens=2000)
    try:
        return completion_cost(ModelResponse(model=name, usage=usage), model=name) > 0
    # For an unknown model litellm raises a bare Exception.
    except Exception:
        return False


def scripted_model(commands: list[str], dollars_a_step: float = 0.0) -> Model:
    outputs = [make_output(command, [{"command": command}], dollars_a_step) for command in commands]
    return DeterministicModel(outputs=outputs, cost_per_call=0.0)
