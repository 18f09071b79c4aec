//! Sets how the program is linked. With the feature `build-site`, builds the site that the program holds.

use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Functions with like names are alike, and the download compresses better with those side by side.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg-bins=-Wl,--sort-section=name");
    }
    if std::env::var_os("CARGO_FEATURE_BUILD_SITE").is_none() {
        return;
    }
    let mut build = Command::new("bash");
    build.arg("scripts/build").current_dir("../..");
    // What cargo sets for this crate is wrong for the wasm, and its target folder is locked.
    let is_cargos = |name: &str| {
        let starts = [
            "CARGO_CFG_",
            "CARGO_FEATURE_",
            "CARGO_ENCODED_",
            "CARGO_TARGET_DIR",
            "CARGO_MAKEFLAGS",
            "RUSTC",
            "RUSTDOC",
        ];
        name == "CARGO" || starts.iter().any(|start| name.starts_with(start))
    };
    for (name, _) in std::env::vars_os().filter(|(name, _)| is_cargos(&name.to_string_lossy())) {
        build.env_remove(name);
    }
    if !build.status().is_ok_and(|status| status.success()) {
        println!("cargo::error=scripts/build could not build the site. Its output says why.");
        std::process::exit(1);
    }
}
