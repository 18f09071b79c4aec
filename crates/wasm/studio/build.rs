//! With `SPLIT_STUDIO` set, links the Studio so that `scripts/site/split.js` can cut it in two. Until that has run, the
//! result cannot start. Without the variable it is one module, as `scripts/dev` and a plain `trunk build` need.

fn main() {
    println!("cargo::rerun-if-env-changed=SPLIT_STUDIO");
    println!("cargo::rustc-check-cfg=cfg(split)");
    if std::env::var_os("SPLIT_STUDIO").is_some() {
        println!("cargo::rustc-cfg=split");
        println!("cargo::rustc-link-arg-cdylib=--emit-relocs");
    }
}
