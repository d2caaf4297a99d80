//! Readers of the formats that sites publish.
