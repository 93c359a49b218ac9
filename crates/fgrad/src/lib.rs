//! Gradient descent under a metric, for trajectories that are affine in their parameters.
