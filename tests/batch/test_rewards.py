import json
from pathlib import Path

import numpy as np
import pytest

from fourdmem_harness import rewards
from fourdmem_harness.rewards import compute_score, lm_eval_score, math_reward


def message(content, role="assistant"):
    return {"role": role, "content": content}


def test_trl_may_hand_over_texts_or_chats_and_any_other_column():
    completions = [
        "\\boxed{0.5}",
        [message("\\boxed{1/2}")],
        [message([{"type": "thinking", "thinking": "3"}, {"type": "text", "text": "0.5"}])],
        [message("0.5"), message("0.5", "tool"), message("\\boxed{3}")],
        [message(None), message("0.5", "tool")],
        "",
    ]
    extra = {"prompts": [""] * 6, "trainer_state": object(), "level": [1] * 6}
    assert math_reward(completions=completions, solution=["1/2"] * 6, **extra) == [1, 1, 1, 0, 0, 0]


def test_only_an_unreadable_gold_gives_none():
    completions = ["1", "", "x" * 1_000_001, "\\boxed{\\frac{1}{"]
    assert math_reward(completions, ["", None, "1", "1"]) == [None, None, 0, 0]


def test_columns_say_what_is_asked():
    assert math_reward(["101", "101"], [100, 100], rel_tol=[0.02, None]) == [1, 0]
    assert math_reward(["101"], np.array([100]), rel_tol=0.02) == [1]
    choices = [{"A": "5", "B": "7", "C": None}, None]
    assert math_reward(["7", "2"], ["B", ["1", "2"]], choices=choices) == [1, 1]


def test_a_mistake_in_the_wiring_is_an_error_and_not_a_zero():
    with pytest.raises(ValueError, match="neither text"):
        math_reward([{"said": "1"}], ["1"])
    with pytest.raises(ValueError, match="rel_tol must be"):
        compute_score("", "1", "1", rel_tol=5)
    with pytest.raises(ValueError, match="shorter"):
        math_reward(["1", "1"], ["1"])


def test_verl_calls_by_keyword_with_extras_of_its_own():
    def score(said, gold, **more):
        return compute_score(data_source="any", solution_str=said, ground_truth=gold, **more)

    assert score("#### 18", "18", extra_info={"num_turns": None}, reward_router_address="") == 1
    assert score("\\boxed{2}", np.array(["1", "2"], object)) == 1
    assert score("101", 100, extra_info={"rel_tol": 0.02}) == score("101", 100, rel_tol=0.02) == 1
    assert [score("101", 100), score("1", "")] == [0, 0]


@pytest.mark.parametrize(
    "doc",
    [
        {"question": "", "answer": "9 * 2 = 18\n#### 18"},
        {"solution": "It is $\\boxed{18}$.", "answer": "mangled"},
        {"solution": "Then add 3.", "answer": "18"},
        {"Solution": "...", "Answer": 18},
    ],
)
def test_lm_evals_documents_give_their_gold(doc):
    assert [lm_eval_score(doc, [said])["exact_match"] for said in ("36/2", "3")] == [1, 0]


def test_lm_evals_own_task_runs_with_our_scorer_and_its_log_can_be_graded(
    model_server, tmp_path, saved
):
    lm_eval = pytest.importorskip("lm_eval")
    from lm_eval.tasks import TaskManager

    from fourdmem_harness.grading import grade

    problems = [{"problem": "p", "solution": f"$\\boxed{{{gold}}}$"} for gold in ("\\frac24", "3")]
    own = Path(lm_eval.__file__).parent / "tasks/hendrycks_math/hendrycks_math_algebra.yaml"
    data = {"data_files": {"test": str(saved(problems))}, "cache_dir": str(tmp_path / "hf")}
    (tmp_path / "task.yaml").write_text(
        f"include: {own}\ntask: mine\n"
        f"process_results: !function {rewards.__name__}.lm_eval_score\n"
        f"dataset_path: json\ndataset_name: null\ntraining_split: null\n"
        f"dataset_kwargs: {json.dumps(data)}\n"
    )
    model_server.answer = lambda _: "It is 0.5"
    found = lm_eval.simple_evaluate(
        model="local-chat-completions",
        model_args=f"base_url={model_server.url}/chat/completions,model=scripted",
        tasks=["mine"],
        task_manager=TaskManager(include_path=tmp_path, include_defaults=False),
        apply_chat_template=True,
        bootstrap_iters=0,
    )
    assert found["results"]["mine"]["exact_match,none"] == 0.5
    assert grade(saved(found["samples"]["mine"], "log.jsonl")).run.accuracy.value == 0.5
