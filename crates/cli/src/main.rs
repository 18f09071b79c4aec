//! The program's entry point, which holds the site.

use pixel_duet::PackedSite;

// Here and not in the library, so that a new site rebuilds only this file.
#[cfg(feature = "site")]
const SITE: PackedSite = PackedSite(include_bytes!("../../../target/site.br"));
#[cfg(not(feature = "site"))]
const SITE: PackedSite = PackedSite(&[]);

fn main() -> std::process::ExitCode {
    pixel_duet::main(SITE)
}
