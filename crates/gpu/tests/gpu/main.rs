//! The tests in `on_device` need a GPU or lavapipe, and run with `--ignored`.

mod on_device;
mod recording;
