//! What the Files panel asks of a folder's server: previews, and making, moving and deleting files.

use super::protocol::{FileCommand, Preview};
use crate::document::{Document, MAX_SIDE};
use crate::error::{Result, counted};
use crate::format::paths::{extension, kind_at};
use crate::geometry::{Rect, point};
use crate::project::{CONFIG_FILE, Config};
use crate::workspace::files::{self, ensure_exists, ensure_free, hash_of, name_at, text_of, write_new};
use crate::workspace::{Build, BuildMode, Durability, FileStamp, Files, Workspace};
use crate::{ensure, error};
use std::path::{Path, PathBuf};

const THUMBNAIL_SIDE: i32 = 56;

/// Both paths of a move or a copy. The content stays as it is, so the ending must too.
async fn resolve_pair(files: &dyn Files, from: &str, to: &str) -> Result<(PathBuf, PathBuf)> {
    let from = resolve_existing(files, from).await?;
    let to = files::resolve(files, to)?;
    let is_alike =
        extension(&from) == extension(&to) || (kind_at(&from).is_some() && kind_at(&from) == kind_at(&to));
    ensure!(
        is_alike,
        InvalidInput,
        "{}: keep the ending .{}. Export makes other formats.",
        to.display(),
        extension(&from)
    );
    Ok((from, to))
}

async fn resolve_existing(files: &dyn Files, given: &str) -> Result<PathBuf> {
    let path = files::resolve_art(files, given)?;
    // Otherwise it is the link's target that would be moved or deleted.
    ensure!(text_of(&path) == given, InvalidInput, "{given}: it is a link to {}.", path.display());
    ensure_exists(files, &path).await.map(|()| path)
}

/// A rule never deletes a file, so the game would go on loading the art of a sprite that is no longer at this path.
async fn leftover_warning(files: &dyn Files, path: &Path) -> &'static str {
    let rules = files::read_config(files).await.unwrap_or_default().rules;
    if rules.iter().any(|rule| rule.from.matches(&text_of(path))) {
        " Whatever was exported under its old name is still there."
    } else {
        ""
    }
}

impl Workspace {
    pub(super) async fn preview_file(
        &self,
        files: &dyn Files,
        path: &str,
        known: u64,
    ) -> Result<Option<Preview>> {
        let path = files::resolve_art(files, path)?;
        let stamp = hash_of(files.stamp(&path).await);
        if stamp == known {
            return Ok(None);
        }
        let imported = async {
            self.ports().codecs.import(&files::read(files, &path).await?, Default::default(), &|_| ()).await
        };
        Ok(Some(match imported.await {
            Ok(imported) => {
                let document = imported.document;
                let image = document.thumbnail(THUMBNAIL_SIDE);
                let frames = counted(document.frames.len(), "frame");
                Preview {
                    stamp,
                    words: format!("{}×{} · {frames}", document.bounds.width(), document.bounds.height()),
                    thumbnail: Some((
                        image.bounds.width() as u32,
                        image.bounds.height() as u32,
                        image.bytes().into(),
                    )),
                }
            }
            Err(error) => Preview { stamp, words: error.message, thumbnail: None },
        }))
    }

    /// Returns what was done, in words.
    pub(super) async fn run_file_command(&self, files: &dyn Files, command: FileCommand) -> Result<String> {
        match command {
            FileCommand::Create { path, size: [width, height] } => {
                let path = files::resolve(files, &path)?;
                ensure!(
                    [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)),
                    InvalidInput,
                    "Each side is from 1 to {MAX_SIDE}."
                );
                let blank =
                    Document::new(&name_at(&path, "Untitled"), Rect::sized(point(0, 0), width, height));
                self.create_file(files, &path, self.with_projects_palette(files, blank).await?).await?;
                Ok(format!("Made {}.", path.display()))
            }
            FileCommand::Move { from, to } => {
                let (from, to) = resolve_pair(files, &from, &to).await?;
                ensure_free(files, &to).await?;
                self.save_before_handling(&from).await;
                let lock = files.lock(&from).await;
                files.rename(&from, &to).await?;
                self.move_record(files, &from, &to);
                drop(lock);
                self.look_for_changes().await;
                Ok(format!("It is now {}.{}", to.display(), leftover_warning(files, &from).await))
            }
            FileCommand::Duplicate { from, to } => {
                let (from, to) = resolve_pair(files, &from, &to).await?;
                self.save_before_handling(&from).await;
                write_new(files, &to, &files::read(files, &from).await?).await?;
                Ok(format!("Made the copy {}.", to.display()))
            }
            FileCommand::Discard(path) => {
                let path = resolve_existing(files, &path).await?;
                self.save_before_handling(&path).await;
                let _lock = files.lock(&path).await;
                let place = files.discard(&path).await?;
                Ok(format!("{} is in {place}.{}", path.display(), leftover_warning(files, &path).await))
            }
            FileCommand::AddRule { from, to, options } => {
                let options: Vec<_> =
                    serde_json::from_str(&options).map_err(|cause| error!(InvalidInput, "{cause}"))?;
                self.add_rule(files, &from, &to, |old| Config::with_rule(old, &from, &to, &options)).await?;
                Ok(format!("Each save now exports {to}. The rule is in {CONFIG_FILE}."))
            }
            FileCommand::RemoveRule { from, to } => {
                let (stamp, old) = read_config_file(files).await?;
                let new = Config::without_rule(&old, &from, &to)?;
                files.write(CONFIG_FILE.as_ref(), &new, stamp, Durability::Synced).await?;
                Ok(format!("Saving no longer exports {to}."))
            }
        }
    }

    async fn save_before_handling(&self, path: &Path) {
        if let Some(key) =
            self.read(|state| Some(state.documents().find(|open| open.path() == Some(path))?.key))
        {
            self.catch_up(key).await;
            self.follow_file(key).await;
        }
    }

    /// The rule is tried first, so that one which cannot work is never written, and none is put over a stranger's file.
    async fn add_rule(
        &self,
        files: &dyn Files,
        from: &str,
        to: &str,
        edit: impl Fn(&[u8]) -> Result<Vec<u8>>,
    ) -> Result<()> {
        let source = resolve_existing(files, from).await?;
        let (stamp, old) = read_config_file(files).await?;
        let new = edit(&old)?;
        let ports = self.ports();
        let trial =
            Build::of(Config::parse(&new)?, files, &*ports.codecs, None, BuildMode::Check, Some(&source))
                .await;
        let report = trial.finish().await;
        report.errors().next().cloned().map_or(Ok(()), Err)?;
        let is_known = Config::parse(&old)?.rules.iter().any(|rule| rule.to.to_string() == to);
        for path in report.changed.iter().filter(|_| !is_known).map(Path::new) {
            let is_export =
                files.stamp(path).await.is_none() || Build::has_made(files, &*ports.settings, path).await;
            ensure!(
                is_export,
                Conflict,
                "{}: another file is there. Delete it first, or choose another path.",
                path.display()
            );
        }
        files.write(CONFIG_FILE.as_ref(), &new, stamp, Durability::Synced).await.map(drop)
    }
}

async fn read_config_file(files: &dyn Files) -> Result<(FileStamp, Vec<u8>)> {
    let path = Path::new(CONFIG_FILE);
    Ok((files.stamp(path).await, files.read(path).await?.unwrap_or_default()))
}
