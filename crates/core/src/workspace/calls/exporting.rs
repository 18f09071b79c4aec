//! `export_pixel_art` with a `path`: which files it may replace, and writing them.

use super::RunningCall;
use crate::agent::Fields;
use crate::document::Document;
use crate::document::exchange::Export;
use crate::ensure;
use crate::error::Result;
use crate::format::paths;
use crate::workspace::files::hash_of;
use crate::workspace::{Build, Durability, Files, Workspace};
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::xxh3_128;

const VARIANT: &str = "{variant}";

/// An export for each variant if the path has a place for its name, and otherwise the one.
fn by_variant(document: &Document, path: &Path, export: Export) -> Result<Vec<(PathBuf, Export)>> {
    let text = path.to_string_lossy();
    if !text.contains(VARIANT) {
        return Ok(vec![(path.into(), export)]);
    }
    let exports = export.by_variant(document);
    ensure!(!exports.is_empty(), NotFound, "{text}: the sprite has no variant. document variant makes one.");
    let stems = BTreeSet::from_iter(exports.iter().map(|(stem, _)| stem.to_lowercase()));
    ensure!(
        stems.len() == exports.len(),
        InvalidInput,
        "{text}: two variants would have one file. Rename one."
    );
    Ok(exports.into_iter().map(|(stem, export)| (text.replace(VARIANT, &stem).into(), export)).collect())
}

async fn ensure_no_placeholder(files: &dyn Files, path: &Path) -> Result<()> {
    let has_braces =
        |part: &&Path| part.file_name().is_some_and(|name| name.to_string_lossy().contains(['{', '}']));
    for part in path.ancestors().filter(has_braces) {
        ensure!(
            files.stamp(part).await.is_some(),
            InvalidInput,
            "{}: this tool fills in no placeholders but {VARIANT}, and {{name}} and {{dir}} for a glob in file. Give the name itself.",
            path.display()
        );
    }
    Ok(())
}

impl Workspace {
    /// All of its files are checked before any is written.
    pub(super) async fn export_to(
        &self,
        files: &dyn Files,
        RunningCall { target, given, .. }: &RunningCall<'_>,
        path: &Path,
        export: Export,
        fields: &mut Fields,
    ) -> Result<()> {
        let settings = &self.ports().settings;
        let overwrites = given.flag("overwrite")?;
        let document = self.targeted_document(target);
        let (mut outputs, mut size, mut warnings) = (Vec::new(), [0; 2], Vec::new());
        for (path, export) in &by_variant(&document, path, export)? {
            ensure_no_placeholder(files, path).await?;
            let export = paths::named_after(export.clone(), path)?;
            let file = self.ports().codecs.export(&document, export.clone(), paths::is_archive(path)).await;
            let file = file.map_err(paths::at(path))?;
            (size, warnings) = (file.size, file.warnings.clone());
            outputs.extend(paths::outputs_of(file, export.format, path)?);
        }
        let key = |path: &Path| format!("export {}", files.root().join(path).display());
        let _lock = files.lock(path).await;
        let (mut stale, mut taken, mut strangers) = (Vec::new(), Vec::new(), Vec::new());
        for output in &outputs {
            let stamp = files.stamp(&output.path).await;
            let old = files.read(&output.path).await?;
            let is_same = old.as_ref() == Some(&output.bytes);
            stale.extend((!is_same).then_some((output, stamp)));
            let Some(old) = old else { continue };
            ensure!(
                self.read(|state| state.targeted(target).path() != Some(&output.path)),
                InvalidInput,
                "{}: it is the open document's own file, which every step saves. Give another path.",
                output.path.display()
            );
            let is_own = settings.get(&key(&output.path)) == Some(xxh3_128(&old));
            if is_same || is_own || Build::has_made(files, &**settings, &output.path).await {
                continue;
            }
            if output.is_side_file && !output.may_replace(&old) {
                strangers.push(&*output.path);
            } else if !overwrites {
                taken.push(&*output.path);
            }
        }
        let of_strangers = paths::ensure_no_strangers(&strangers);
        ensure!(
            taken.is_empty(),
            Conflict,
            "{}: the file exists, and is not an export of this program's. Give overwrite:true to replace it.{}",
            paths::listed(&taken),
            of_strangers.err().map(|error| format!(" {}", error.message)).unwrap_or_default()
        );
        of_strangers?;
        for (output, stamp) in stale {
            let stamp = files.write(&output.path, &output.bytes, stamp, Durability::Synced).await?;
            self.update(|state| {
                state.agent.listener.note_own_write(&output.path, hash_of(stamp), state.ports.host.now())
            });
        }
        for output in &outputs {
            settings.set(&key(&output.path), &xxh3_128(&output.bytes));
            self.update(|state| {
                state.agent_in(state.key_of(target)).1.note_export(&output.path, &output.bytes)
            });
        }
        let written = || outputs.iter().map(|output| Value::from(output.path.display().to_string()));
        fields
            .always("size", size)
            .always("file", written().next())
            .list("beside", written().skip(1), 600)
            .warn(warnings);
        Ok(())
    }
}
