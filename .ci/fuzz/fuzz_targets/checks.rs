#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| planwave_fuzz::checks(input));
