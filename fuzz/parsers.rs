//! Feeds one input to the family of readers that `ASRS_FUZZ` names.

#![no_main]

use std::sync::LazyLock;

static FAMILY: LazyLock<String> = LazyLock::new(|| std::env::var("ASRS_FUZZ").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| asrs::fuzz::read(&FAMILY, bytes));
