import numpy as np
import pytest

from spectra.calibration.target_transforms import TargetTransforms
from tests.helpers import close

Y = np.array([0, 0.25, 4, 9, 25])


def test_the_columns_are_the_centred_target_root_and_shifted_logarithm():
    a_tenth_of_the_median = 0.4
    columns = np.column_stack([Y, [0, 0.5, 2, 3, 5], np.log(Y + a_tenth_of_the_median)])
    close(TargetTransforms.learn(Y).forward(Y), columns - columns.mean(axis=0))


def test_a_target_with_a_negative_value_is_only_centred():
    y = Y - 0.1
    close(TargetTransforms.learn(y).forward(y), (y - y.mean())[:, None])


@pytest.mark.parametrize("y", [Y, Y - 3, np.array([0, 0, 0, 1.0, 4])], ids=["plain", "negative", "mostly 0"])
def test_each_column_leads_back_to_the_lab_values(y):
    transforms = TargetTransforms.learn(y)
    for column in transforms.back(transforms.forward(y)).T:
        close(column, y)


def test_a_negative_root_stands_for_zero():
    assert TargetTransforms.learn(Y).back(np.full((1, 3), -10.0))[0, 1] == 0


def test_a_wild_logarithm_gives_about_ten_times_the_largest_lab_value():
    assert TargetTransforms.learn(Y).back(np.full((1, 3), 1e3))[0, 2] == pytest.approx(250, rel=0.01)


def test_the_square_root_leads_the_tuning_where_there_is_one():
    transforms = TargetTransforms.learn(Y)
    assert transforms.names[transforms.lead] == "square root"
    assert TargetTransforms.learn(Y - 3).lead == 0
