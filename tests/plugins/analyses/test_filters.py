import numpy as np
import pytest
from scipy import signal

from slgui_plugins.analyses.filters import prominent_peaks, savitzky_golay


@pytest.mark.parametrize("seed", range(8))
def test_smoothing_and_peaks_are_those_of_scipy(seed):
    y = np.random.default_rng(seed).normal(size=300).cumsum().round(seed % 2)  # with flat tops
    half = 3 + 4 * seed
    assert savitzky_golay(y, half) == pytest.approx(signal.savgol_filter(y, 2 * half + 1, 3))
    places, found = signal.find_peaks(y, prominence=1.05)
    assert np.array(prominent_peaks(y, 1.05)) == pytest.approx(
        np.array([places, found["prominences"]])
    )


def test_a_rising_line_has_no_peak():
    assert not prominent_peaks(np.arange(9.0), 0.1)[0].size
