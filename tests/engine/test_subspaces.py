from collections import Counter

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from slgui.engine.subspaces import lattice, lay_out, snap


def test_a_plate_has_the_papers_subspaces_and_no_two_cells_overlap():
    cells = lattice(6, 10, 4)
    layout = lay_out(cells, 10)
    assert len(cells) == 2121
    assert Counter(len(members) for members, _, _ in layout.captions) == {1: 6, 2: 15, 3: 20, 4: 15}
    assert pdist(layout.places).min() == pytest.approx(1)


def test_a_triangle_has_its_components_at_the_left_right_and_top():
    left, right, top = lay_out(np.array([[8, 1, 1], [1, 8, 1], [1, 1, 8]]), 10).places
    assert right - left == pytest.approx([7, 0])
    assert top - left == pytest.approx([3.5, 7 * 3**0.5 / 2])


def test_snapping_keeps_the_sum_and_every_component():
    rng = np.random.default_rng(0)
    fractions = np.pad(rng.dirichlet(np.full(4, 0.6), 500).clip(1e-3), ((0, 0), (0, 2)))
    counts = snap(fractions, 10)
    assert (counts.sum(axis=1) == 10).all()
    assert ((counts > 0) == (fractions > 0)).all()
    assert snap(np.array([[0.33, 0.58, 0.09]]), 10).tolist() == [[3, 6, 1]]
