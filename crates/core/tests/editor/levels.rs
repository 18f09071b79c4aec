//! A module imports only from lower levels, and none of the core reaches the world by itself.

use std::path::{Path, PathBuf};

const LEVELS: [&[&str]; 9] = [
    &["color", "error", "geometry"],
    &["document", "raster"],
    &["annotation", "check", "edit"],
    &["agent", "format", "gesture", "replica"],
    &["bound_file", "calling", "compare", "project", "sharing"],
    &["workspace"],
    &["platform"],
    &["store"],
    &["ui"],
];
const IMPURE: [&str; 9] =
    ["leptos", "web_sys", "js_sys", "wasm_bindgen", "gloo_", "getrandom", "std::time", "std::fs", "std::env"];

fn level_of(module: &str) -> usize {
    // These two macros belong to `error`.
    let module = if module == "ensure" { "error" } else { module };
    LEVELS.iter().position(|level| level.contains(&module)).unwrap_or_else(|| panic!("{module} has no level"))
}

fn first_word(text: &str) -> &str {
    text.trim_start()
        .split(|character: char| !character.is_alphanumeric() && character != '_')
        .next()
        .unwrap()
}

/// `depth` is how many modules deep the file is: that many `super`s reach the crate's root.
fn faults(module: &str, depth: usize, source: &str) -> Vec<String> {
    let code: String =
        source.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
    let code = code.replace(&"super::".repeat(depth), "crate::");
    let imported = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list
            .split('}')
            .next()
            .unwrap()
            .split(',')
            .map(first_word)
            .filter(|word| !word.is_empty())
            .collect(),
        None => vec![first_word(rest)],
    });
    let upward = imported.filter(|other| *other != module && level_of(other) >= level_of(module));
    let impure =
        IMPURE.into_iter().filter(|name| level_of(module) < level_of("platform") && code.contains(name));
    upward.chain(impure).map(String::from).collect()
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

#[test]
fn every_module_keeps_to_its_level() {
    let roots = ["src", "../../src"].map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    let mut checked = 0;
    let paths = roots.iter().flat_map(|root| sources(root).into_iter().map(move |path| (root, path)));
    for (root, path) in paths.filter(|(_, path)| path.extension().is_some_and(|extension| extension == "rs"))
    {
        let relative = path.strip_prefix(root).unwrap().with_extension("");
        let parts: Vec<&str> =
            relative.iter().map(|part| part.to_str().unwrap()).filter(|part| *part != "mod").collect();
        if parts[0] != "lib" {
            assert_eq!(
                faults(parts[0], parts.len(), &std::fs::read_to_string(path).unwrap()),
                [""; 0],
                "{relative:?}"
            );
            checked += 1;
        }
    }
    assert!(checked > 50);
}

#[test]
fn the_check_finds_each_kind_of_fault() {
    let source = "use crate::{ensure, store::put};\nuse crate::format::stored;\nuse super::super::ui;\nuse web_sys::File;\nuse crate::edit;";
    assert_eq!(faults("agent", 2, source), ["store", "format", "ui", "web_sys"]);
}
