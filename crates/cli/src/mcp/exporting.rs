//! `export_pixel_art` with a `path`: which files it may replace, and writing them.

use super::workshop::Workshop;
use crate::files;
use pixel_duet_core::agent::Fields;
use pixel_duet_core::document::exchange::Export;
use pixel_duet_core::ensure;
use pixel_duet_core::error::Result;
use serde_json::Value;
use std::path::Path;
use xxhash_rust::xxh3::xxh3_128;

impl Workshop {
    /// All of its files are checked before any is written.
    pub fn export(
        &mut self,
        export: Export,
        path: &Path,
        overwrites: bool,
        fields: &mut Fields,
    ) -> Result<()> {
        let root = &self.context.root;
        let library = &self.context.library;
        let has_new_braces = |part: &Path| {
            part.file_name().is_some_and(|name| name.to_string_lossy().contains(['{', '}']))
                && root.stamp(part).is_none()
        };
        ensure!(
            !path.ancestors().any(has_new_braces),
            InvalidInput,
            "{}: this tool fills in no placeholders. Give the name itself.",
            path.display()
        );
        let (outputs, size, warnings) = files::encode(self.current.ui.document(), export, path)?;
        let key = |path: &Path| format!("export {}", root.path.join(path).display());
        let _lock = root.lock(path);
        let stamps = Vec::from_iter(outputs.iter().map(|output| root.stamp(&output.path)));
        let (mut taken, mut strangers) = (Vec::new(), Vec::new());
        for output in &outputs {
            let Some(old) = root.read_if_there(&output.path)? else { continue };
            ensure!(
                self.current.path() != Some(&output.path),
                InvalidInput,
                "{}: it is the open document's own file, which every step saves. Give another path.",
                output.path.display()
            );
            if library.fact(&key(&output.path)) == Some(xxh3_128(&old)) {
                continue;
            }
            if output.is_side_file && !output.may_replace(&old) {
                strangers.push(&*output.path);
            } else if !overwrites {
                taken.push(&*output.path);
            }
        }
        let of_strangers = files::ensure_no_strangers(&strangers);
        ensure!(
            taken.is_empty(),
            Conflict,
            "{}: the file exists, and is not an export of this program's. Give overwrite:true to replace it.{}",
            files::listed(&taken),
            of_strangers.err().map(|error| format!(" {}", error.message)).unwrap_or_default()
        );
        of_strangers?;
        for (output, stamp) in outputs.iter().zip(stamps) {
            root.write(&output.path, &output.bytes, stamp)?;
            library.note(&key(&output.path), &xxh3_128(&output.bytes));
            self.current.note_export(&output.path, &output.bytes);
        }
        let paths = || outputs.iter().map(|output| Value::from(output.path.display().to_string()));
        fields
            .always("size", size)
            .always("file", paths().next())
            .list("beside", paths().skip(1), 600)
            .warn(warnings);
        Ok(())
    }
}
