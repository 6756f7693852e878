import numpy as np
import pytest
from notation import document

from asrcoref.resolvers.calibration import Calibration, calibration_error, fit_calibration, right_mentions


def test_a_confidence_that_is_too_high_comes_to_mean_what_it_says():
    rng = np.random.default_rng(0)
    odds = rng.normal(2, 2, 4000)
    said, are_right = 1 / (1 + np.exp(-odds)), rng.random(4000) < 1 / (1 + np.exp(1 - odds / 2))
    fitted = fit_calibration(said[:2000], are_right[:2000], Calibration())
    assert (fitted.slope, fitted.intercept) == pytest.approx((0.5, -1), abs=0.15)
    mended = [fitted.apply(own) for own in said[2000:]]
    assert calibration_error(mended, are_right[2000:]) < 0.04 < 0.2 < calibration_error(said, are_right)


def test_with_no_mentions_it_stays_where_it_starts():
    assert fit_calibration([], [], start := Calibration(slope=0.7, intercept=-0.2)) == start


def test_a_mention_is_right_if_the_key_has_it_and_agrees_on_what_it_follows():
    key = document("[a Léa] et [b Max] : [a elle] [b le] voit [b lui] [c ici]")
    found = document("[x Léa] et [y Max] : [x elle] [x le] [z voit] [w lui] [v ici]")
    assert right_mentions(key, found) == [True, True, True, False, False, False, True]
