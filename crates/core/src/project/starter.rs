//! The `pixel-duet.toml` that `pixel-duet init` proposes for a folder.

use super::{Glob, is_sprite};

/// A file that tells the engine, and the folder from which that engine loads.
const ENGINES: [(&str, &str); 3] =
    [("ProjectSettings", "Assets"), ("project.godot", "assets"), ("public", "public/assets")];

/// `art` has the folder's art, and `exists` says whether a path is taken.
///
/// A rule replaces whatever is at its output, so it gets a folder that is not there yet.
pub fn starter_config(art: &[String], exists: impl Fn(&str) -> bool) -> String {
    let sprites = Vec::from_iter(art.iter().filter(|path| is_sprite(path.as_ref())));
    let mut folder =
        sprites.first().map_or("art", |first| first.rsplit_once('/').map_or("", |(folder, _)| folder));
    while !folder.is_empty() && !sprites.iter().all(|path| path.starts_with(&format!("{folder}/"))) {
        folder = folder.rsplit_once('/').map_or("", |(parent, _)| parent);
    }
    let mut endings =
        Vec::from_iter(sprites.iter().map(|path| crate::format::paths::extension(path.as_ref())));
    endings.sort();
    endings.dedup();
    let ending = match &endings[..] {
        [] => "aseprite".into(),
        [only] => only.clone(),
        several => format!("{{{}}}", several.join(",")),
    };
    let start = if folder.is_empty() { String::new() } else { Glob::escape(folder) + "/" };
    let assets = ENGINES.into_iter().find(|(sign, _)| exists(sign)).map_or("assets", |(_, assets)| assets);
    let numbered = |number: usize| {
        if number == 1 { format!("{assets}/sheets") } else { format!("{assets}/sheets-{number}") }
    };
    let output = (1..).map(numbered).find(|folder| !exists(folder)).unwrap_or_default();
    let [from, to] = [format!("{start}**/*.{ending}"), format!("{output}/{{dir}}/{{name}}.png")]
        .map(toml_edit::Value::from);
    format!(
        "# How this game's art is built. `pixel-duet build` runs these rules, and so does each save.\n\n\
        # Each sprite becomes a sheet, with JSON beside it.\n\
        [[export]]\nfrom = {from}\nto = {to}\nformat = \"sheet\"\n"
    )
}
