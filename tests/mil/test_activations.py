import numpy as np

from genomil.mil.activations import ARU_ALPHA, ASU_ALPHA, aru, asr, asu

X = np.array([-1e6, -3, 0, 4, 1e6], "float32")
ZERO = np.float32(0)


def test_formulas():
    np.testing.assert_allclose(asr(X[1:4], np.log(np.float32(9))), [18**0.5, 3, 5], rtol=1e-6)
    np.testing.assert_allclose(aru(X[1:4], np.float32(-40)), [0, 0, 4], atol=1e-6)
    np.testing.assert_allclose(asu(X[3], np.log(np.float32(9)), np.log(np.float32(20))), 9 / 11, rtol=1e-6)


def test_asu_stays_between_0_and_1_for_huge_inputs():
    values = np.asarray(asu(X, ZERO, ZERO + 2))
    np.testing.assert_allclose(values[[0, -1]], [0, 1], atol=1e-6)
    assert (np.diff(values) > 0).all()


def test_layers_start_as_softplus_and_sigmoid():
    near = np.array([[-0.2], [0], [0.2]], "float32")
    np.testing.assert_allclose(aru(near, ARU_ALPHA), np.log1p(np.exp(near)), atol=3e-3)
    np.testing.assert_allclose(asu(near, ASU_ALPHA, ASU_ALPHA), 1 / (1 + np.exp(-near)), atol=1e-3)
