//! The program's entry point, which holds the site.

use include_dir::Dir;

// Here and not in the library, so that a new site rebuilds only this file.
#[cfg(feature = "site")]
static SITE: Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/../../dist");
#[cfg(not(feature = "site"))]
static SITE: Dir = Dir::new("", &[]);

fn main() -> std::process::ExitCode {
    pixel_duet::main(&SITE)
}
