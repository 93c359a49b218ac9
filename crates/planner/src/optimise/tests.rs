//! The cost against finite differences.
