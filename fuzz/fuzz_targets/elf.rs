#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    pconv_fuzz::run("elf", bytes);
});
