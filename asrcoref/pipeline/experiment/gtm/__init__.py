"""Train each variant of Coref-MTL on each training set, and score it on that set's tests."""
