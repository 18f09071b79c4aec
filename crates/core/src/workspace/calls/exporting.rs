//! `export_pixel_art` with a `path`: which files it may replace, and writing them.

use crate::agent::Fields;
use crate::document::exchange::Export;
use crate::ensure;
use crate::error::Result;
use crate::format::paths;
use crate::workspace::{Files, Workspace};
use serde_json::Value;
use std::path::Path;
use xxhash_rust::xxh3::xxh3_128;

impl Workspace {
    /// All of its files are checked before any is written.
    pub(super) fn export_to(
        &self,
        files: &dyn Files,
        path: &Path,
        export: Export,
        overwrites: bool,
        fields: &mut Fields,
    ) -> Result<()> {
        let settings = &self.ports().settings;
        let has_new_braces = |part: &Path| {
            part.file_name().is_some_and(|name| name.to_string_lossy().contains(['{', '}']))
                && files.stamp(part).is_none()
        };
        ensure!(
            !path.ancestors().any(has_new_braces),
            InvalidInput,
            "{}: this tool fills in no placeholders. Give the name itself.",
            path.display()
        );
        let (outputs, size, warnings) = paths::encode(&self.document(), export, path)?;
        let key = |path: &Path| format!("export {}", files.root().join(path).display());
        let _lock = files.lock(path);
        let stamps = Vec::from_iter(outputs.iter().map(|output| files.stamp(&output.path)));
        let (mut taken, mut strangers) = (Vec::new(), Vec::new());
        for output in &outputs {
            let Some(old) = files.read(&output.path)? else { continue };
            ensure!(
                self.read(|state| state.active.path() != Some(&output.path)),
                InvalidInput,
                "{}: it is the open document's own file, which every step saves. Give another path.",
                output.path.display()
            );
            if settings.get(&key(&output.path)) == Some(xxh3_128(&old)) {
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
        for (output, stamp) in outputs.iter().zip(stamps) {
            files.write(&output.path, &output.bytes, stamp)?;
            settings.set(&key(&output.path), &xxh3_128(&output.bytes));
            self.update(|state| state.active.note_export(&output.path, &output.bytes));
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
