#[cfg(target_arch = "wasm32")]
fn main() {
    pixel_duet::ui::start_studio();
}

#[cfg(all(feature = "program", not(target_arch = "wasm32")))]
fn main() -> std::process::ExitCode {
    // Here and not in the library, so that a new site rebuilds only this file.
    #[cfg(feature = "site")]
    static SITE: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/dist");
    #[cfg(not(feature = "site"))]
    static SITE: include_dir::Dir = include_dir::Dir::new("", &[]);
    pixel_duet::program::main(&SITE)
}

#[cfg(not(any(feature = "program", target_arch = "wasm32")))]
fn main() {}
