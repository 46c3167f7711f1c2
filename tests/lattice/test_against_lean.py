"""The theorems are about Lean's definitions. Here those meet the Python, cell by cell."""

import random
from functools import partial
from itertools import product

import numpy as np

from fourdmem.errors import BadInputError
from fourdmem.lattice import (
    BOUNDS,
    Cell,
    ascend,
    descend,
    hilbert,
    hilbert_decode,
    hilbert_encode,
    project,
    step,
)
from fourdmem.storage.ties import CERTAIN, sign_of

CELLS = [Cell(*cell) for cell in product(*BOUNDS.values())]


def listed(act, argument):
    try:
        return list(act(argument))
    except BadInputError:
        return None


def test_both_have_the_same_cells_with_the_same_keys(ask_lean):
    cells, keys = ask_lean("allCells.map (cellJson ·.val)", "allCells.map hilbertEncode")
    assert [Cell(*cell) for cell in cells] == CELLS
    assert keys == [hilbert_encode(*cell) for cell in CELLS]


def test_both_refuse_the_same_keys(ask_lean):
    keys = range(0, 2**20 + 999, 97)
    [decoded] = ask_lean(
        f"(List.range {len(keys)}).map fun i => orNull (cellJson ·.val) (hilbertDecode (97 * i))"
    )
    assert decoded == [listed(hilbert_decode, key) for key in keys]
    assert 300 < sum(map(bool, decoded)) < 400


def test_the_curves_agree_at_other_sizes(ask_lean):
    draw = random.Random(0)
    sizes = list(product([1, 2, 3, 6], [1, 2, 5, 12])) * 5
    cases = [(n, bits, draw.getrandbits(n * bits)) for n, bits in sizes]
    [points] = ask_lean(f"{cases}.map fun (n, bits, key) => (decode n bits key).toList")
    assert points == [hilbert.decode(key, n, bits) for n, bits, key in cases]


def test_every_move_from_every_cell_agrees_walls_included(ask_lean):
    moves = {way: partial(step, direction=way) for way in ["n", "s", "e", "w", "up", "down"]}
    moves |= {"ascend": ascend, "descend": descend}
    answers = ask_lean(
        *(f"allCells.map fun c => orNull cellJson (c.val.move .{name})" for name in moves)
    )
    for move, theirs in zip(moves.values(), answers, strict=True):
        assert theirs == [listed(move, cell) for cell in CELLS]


def test_a_judgment_takes_every_cell_to_the_pole_of_its_room(ask_lean):
    good, bad = ask_lean(
        *(f"allCells.map fun c => cellJson (c.val.judge .{kind})" for kind in ["good", "bad"])
    )
    assert good == [[*cell.room, sign_of("good") * CERTAIN] for cell in CELLS]
    assert bad == [[*cell.room, sign_of("bad") * CERTAIN] for cell in CELLS]


def test_the_floats_of_the_projection_are_the_exact_fractions_to_rounding(ask_lean):
    [fractions] = ask_lean(
        "allCells.map fun c => let (x, y, z) := c.val.project;"
        " [[x, y, z].map Rat.num, [x, y, z].map (Int.ofNat ∘ Rat.den)]"
    )
    numerators, denominators = np.transpose(fractions, (1, 0, 2))
    np.testing.assert_allclose([project(c) for c in CELLS], numerators / denominators, rtol=1e-15)
