#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| planwave_fuzz::plan(input));
