//! Reading inputs as people have them.
