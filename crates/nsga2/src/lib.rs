//! NSGA-II, for any problem with several objectives.
