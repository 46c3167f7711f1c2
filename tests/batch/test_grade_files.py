"""A run is read as its sampler wrote it, or refused with the cause."""

import csv
import gzip
import io
import json

import pytest

from fourdmem_harness.grading import InputError, grade

ROWS = [
    {"question": "a, é", "gold": "1/2", "response": 'So, "half";\n\\boxed{0.5}'},
    {"question": "b", "gold": "7", "response": "\\boxed{8}"},
    {"question": "a, é", "gold": "1/2", "response": "\\boxed{3}"},
    {"question": "b", "gold": "7", "response": ""},
]
EXPECTED = (2, 4, 1)
LINES = "".join(json.dumps(row) + "\n" for row in ROWS).encode()


def counts(file, **options):
    run = grade(file, **options).run
    return run.problems, run.samples, run.verdicts["true"]


def as_csv(rows, before="", **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return (before + text.getvalue()).encode()


def as_parquet(rows):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    file = io.BytesIO()
    parquet.write_table(
        arrow.table(rows) if isinstance(rows, dict) else arrow.Table.from_pylist(rows), file
    )
    return file.getvalue()


FORMATS = {
    "lines": lambda: LINES,
    "array": lambda: json.dumps(ROWS, indent=1).encode(),
    "wrapped": lambda: json.dumps({"model": "m", "tags": ["x"], "results": ROWS}).encode(),
    "by id": lambda: json.dumps(dict(enumerate(ROWS))).encode(),
    "lines by id": lambda: "\n".join(json.dumps({n: row}) for n, row in enumerate(ROWS)).encode(),
    "gzip": lambda: gzip.compress(LINES),
    "csv": lambda: as_csv(ROWS),
    "nul": lambda: as_csv([row | {"question": row["question"] + "\0"} for row in ROWS]),
    "tsv": lambda: as_csv(ROWS, delimiter="\t"),
    "excel": lambda: as_csv(ROWS, "\ufeffsep=;\r\nRun 3, final;;\r\n;;\r\n", delimiter=";") + b";;",
    "gzip csv": lambda: gzip.compress(as_csv(ROWS)),
    "parquet": lambda: as_parquet(ROWS),
    "gzip parquet": lambda: gzip.compress(as_parquet(ROWS)),
}


@pytest.mark.parametrize("format_", FORMATS)
def test_every_format_gives_the_same_result(saved, format_):
    assert counts(saved(FORMATS[format_](), "run")) == EXPECTED


def said(text):
    return {"role": "assistant", "content": text}


@pytest.mark.parametrize(
    "row",
    [
        {"answer": 4, "responses": ["4", "5"]},
        {"Ground Truth": [3, 4], "Model Output": ["4", None]},
        {"reward_model": {"ground_truth": "4"}, "extra_info": {"answer": 5}, "outputs": [4, 5]},
        {"gts": "4", "outputs": [{"text": "4", "index": 0}, {"text": "5", "index": 1}]},
        {"gold": "4", "response": {"choices": [{"message": said("4")}, {"message": said(None)}]}},
        {
            "solution": "4",
            "completions": [[said("5"), said("4")], [{"role": "user", "content": 4}]],
        },
        {"gold": "100", "answer": ["101", "110"], "rel_tol": 0.02},
        {"gold": "B", "response": ["7", "5"], "choices": [5, 7]},
        {"gold": "B", "response": ["B", "A"], "choices": {"label": ["A", "B"], "text": [5, 7]}},
    ],
)
def test_the_usual_shapes_need_no_options(saved, row):
    assert counts(saved([row])) == (1, 2, 1)


@pytest.mark.parametrize("cell", ['["4", "5"]', "['4', \"it's 5\"]", "['4'\n '5']"])
def test_a_list_in_a_cell_is_several_samples_and_an_interval_is_not(saved, cell):
    rows = [{"gold": "4", "response": cell}, {"gold": "[1, 2]", "response": "2"}]
    assert counts(saved(as_csv(rows), "run.csv")) == (2, 3, 1)


def test_a_float32_gold_is_the_number_that_was_meant(saved):
    numpy = pytest.importorskip("numpy")
    table = {"gold": numpy.array([0.1], "float32"), "response": ["1/10"]}
    assert counts(saved(as_parquet(table), "run.parquet")) == (1, 1, 1)


def test_any_field_can_be_named(saved):
    rows = [{"k": {"v": 4}, "q.1": n // 2, "runs": [{"out": 4}, {"out": n}]} for n in range(4)]
    names = {"gold_field": "k.v", "group_field": "q.1"}
    assert counts(saved(rows), response_field="runs.out", **names) == (2, 8, 4)
    assert counts(saved(rows), response_field="runs.1.out", **names) == (2, 4, 0)


def test_an_id_that_two_data_sets_share_is_two_problems(saved):
    rows = [{"problem_id": 0, "gold": gold, "response": 1} for gold in (1, 2, 1)]
    assert counts(saved(rows)) == (2, 3, 2)


def test_lm_evals_samples_count_once_whatever_the_filters(saved):
    rows = [
        {"doc_id": n, "doc": {"answer": "0"}, "target": target, "resps": [["4", "So 5"]]}
        | {"filtered_resps": ["[invalid]"], "filter": name}
        for name in ("strict-match", "flexible-extract")
        for n, target in enumerate(["2+2=4\n#### 4", "['5', '4']"])
    ]
    assert counts(saved(rows)) == (2, 4, 3)


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ([{"gold": 1, "answer": 1, "response": 2}], {}, "ambiguous: of 'gold', 'answer', 'resp"),
        ([{"answer": 1, "solution": 1}], {}, "with --gold-field and --response-field"),
        ([{"answer": 1, "solution": 1, "output": 2}], {}, "which is the gold with --gold-field"),
        ([{"gold": 1, "pred": 1, "output": 2}], {}, "which is the response with"),
        ([{"answer": 1, "said": 1}], {}, "name one of 'answer', 'said' with --response-field"),
        (ROWS, {"gold_field": "glod"}, "has no field \"glod\"; it has 'question', 'gold'"),
        (ROWS, {"k": [3]}, "k cannot be 3: no problem of"),
        (ROWS, {"k": [0]}, "each k must be at least 1"),
        ([{"gold": 1, "response": {"a": 1}}], {}, "no row to grade: line 1 has neither text"),
        ([{"doc_id": 0, "target": 0, "resps": [[["-1", "False"]]]}], {}, "logs likelihoods"),
        (b"", {}, "holds no rows"),
        (b"{", {}, "line 1 is not JSON"),
        (b"gold,gold,response\n1,2,3", {}, 'has two columns named "gold"'),
        (as_csv(ROWS).decode().encode("utf-16"), {}, "is not UTF-8 text"),
        (b"PAR1 cut off", {}, "Parquet"),
    ],
    ids=range(15),
)
def test_a_file_in_doubt_is_refused_with_the_cause(saved, content, options, cause):
    with pytest.raises(InputError) as raised:
        grade(saved(content, "run"), **options)
    assert cause in str(raised.value)


def test_naming_one_field_settles_the_doubt(saved):
    file = saved([{"gold": 1, "answer": 1, "response": 2}])
    assert counts(file, gold_field="gold") == counts(file, response_field="response") == (1, 1, 0)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (LINES + b'{"gold": "7", "resp', "line 5 is not JSON"),
        (b"INFO: sampling, 4 rows\n" + LINES, "line 1 is not JSON"),
        (LINES + b'{"gold": "7"}', 'line 5 has no "response"'),
        (gzip.compress(LINES) + gzip.compress(LINES)[:12], "line 5 and all after it cannot be"),
        (as_csv(ROWS) + b"c,1,000,5", "line 7 has 4 cells under 3 names"),
        (as_csv(ROWS) + b"c,1,\xff", "line 7 is not UTF-8 text"),
        (as_csv(ROWS) + b'c,1,"cut', "line 7 and all after it cannot be read as CSV"),
    ],
    ids=range(7),
)
def test_a_bad_row_is_named_and_the_rest_are_graded(saved, content, reason):
    run = grade(saved(content, "run")).run
    assert (run.samples, run.bad_rows) == (4, 1)
    assert run.bad_row_reasons[0].startswith(reason)
