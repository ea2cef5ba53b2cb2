//! Links the Linux binary at a fixed address.
//!
//! Every agent has a supervisor that is planwave run again. Relocating the binary costs each of them
//! 0.7 MB that cannot be shared, and part of its start-up. Libraries, stack and heap stay randomised.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |key: &str| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("OS") == "linux" && target("ENV") == "gnu" && !target("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
