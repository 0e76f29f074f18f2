//! Links the optimised program at a fixed address, as the static ones are. Relocating its tables would be
//! much of the time that a short log takes.

fn main() {
    let has = |name: &str, value: &str| std::env::var(name).is_ok_and(|list| list.split(',').any(|it| it == value));
    let is_dynamic_glibc = has("CARGO_CFG_TARGET_OS", "linux")
        && has("CARGO_CFG_TARGET_ENV", "gnu")
        && !has("CARGO_CFG_TARGET_FEATURE", "crt-static");
    println!("cargo::rerun-if-changed=build.rs");
    // Cargo gives `dist` the name of the profile that it inherits.
    if is_dynamic_glibc && (has("PROFILE", "release") || has("OPT_LEVEL", "3")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
