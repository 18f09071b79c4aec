//! The file that the open document is kept in: saving after each step, and taking in what others do to it.

use super::workshop::Workshop;
use crate::color::Color;
use crate::document::Document;
use crate::document::exchange::{Export, ExportedFile, FileFormat, Imported, name_from_file};
use crate::edit::change::{Change, ChangeId, Ops, State};
use crate::edit::{Actor, Editor};
use crate::error::Result;
use crate::program::files::{self, Stamp, at};
use crate::replica::encoding::encode_change;
use crate::replica::{Amendment, Event, Host, amend, library};
use crate::{ensure, format};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::xxh3_128;

/// No device has it.
const FILES_SEAT: u64 = u64::MAX;

/// What the library knows of a file.
#[derive(Clone, Serialize, Deserialize)]
struct Known {
    document: String,
    /// Of its bytes when they were last read or written, and the document's revision then.
    hash: u128,
    revision: u64,
}

pub struct Binding {
    pub path: PathBuf,
    known: Known,
    /// The document as the file has it.
    base: State,
    /// The file and the revision at the last attempt to bring the two together, and what kept them apart.
    tried: Option<(Stamp, u64)>,
    pub trouble: Option<String>,
}

impl Binding {
    pub fn holds(&self, editor: &Editor) -> bool {
        self.known.revision == editor.revision()
    }

    pub fn try_again(&mut self) {
        self.tried.take_if(|_| self.trouble.is_some());
    }

    /// What the file cannot hold of the document.
    pub fn shortfall(&self, document: &Document) -> Option<String> {
        let parts = [
            (document.layers.len() > 1, "layers"),
            (!document.tags.is_empty(), "tags"),
            (!document.slices.is_empty(), "slices"),
            (!document.notes.is_empty(), "notes"),
        ];
        let lost = Vec::from_iter(
            parts.into_iter().filter(|(has, _)| *has && is_flat(&self.path)).map(|(_, name)| name),
        )
        .join(", ");
        (!lost.is_empty()).then(|| format!("{} has the flat picture, but a PNG holds no {lost}. Export an .aseprite to have them in a file.", self.path.display()))
    }
}

fn is_flat(path: &Path) -> bool {
    files::extension(path) == "png"
}

pub fn can_hold_a_document(path: &Path) -> bool {
    matches!(files::extension(path).as_str(), "aseprite" | "ase" | "png")
}

/// The ops that make a state what was read from a file.
fn ops_towards(read: &Document, base: &State, path: &Path, first_id: u64) -> Ops {
    let align = if is_flat(path) { Document::painted_over } else { Document::aligned_with };
    base.ops_towards(&align(read, base.document(), first_id))
}

fn pictures(document: &Document) -> impl Iterator<Item = Vec<Color>> {
    document.frame_ids().map(|frame| document.stack(frame).image(document.bounds).pixels)
}

fn encode(document: &Document, path: &Path) -> Result<ExportedFile> {
    let mut document = document.clone();
    let format = match document.frames.len() {
        _ if !is_flat(path) => FileFormat::Aseprite,
        1 => FileFormat::Png,
        _ => FileFormat::Apng,
    };
    if is_flat(path) && !document.tags.is_empty() {
        // Or the animation would play their frames back and forth.
        document.remove_tags();
    }
    format::export(&document, &Export { format, ..Export::whole(&document) }, false, &|_| ())
        .map_err(at(path))
}

impl Workshop {
    fn key_of(&self, path: &Path) -> String {
        format!("file {}", self.root.path.join(path).display())
    }

    fn bind(&mut self, path: &Path, known: Known) {
        self.library.note(&format!("path {}", known.document), &self.root.path.join(path));
        self.library.note(&self.key_of(path), &known);
        let base = self.desk.session.editor.state().clone();
        self.binding = Some(Binding { path: path.into(), known, base, tried: None, trouble: None });
    }

    /// For a document that was opened by its name or a link: its file, if that is under the root and still its own.
    pub async fn bind_again(&mut self) {
        let path: Option<PathBuf> = self.library.fact(&format!("path {}", self.replica.id()));
        let Some(path) = path.and_then(|path| self.root.resolve(path.to_str()?).ok()) else { return };
        let Some(known) = self
            .library
            .fact::<Known>(&self.key_of(&path))
            .filter(|known| known.document == self.replica.id())
        else {
            return;
        };
        let (is_behind, document) =
            (known.revision != self.desk.session.revision(), self.desk.document().clone());
        let on_disk = self.root.read_if_there(&path).ok().flatten();
        let has_changed = on_disk.as_ref().is_some_and(|bytes| xxh3_128(bytes) != known.hash);
        let revision = self.desk.session.revision();
        // What the file was like is not known then, so what it is like now takes the place of the steps that it lacks.
        if is_behind && has_changed {
            let version = Amendment::AddVersion {
                name: "Before the file changed".into(),
                document,
                is_automatic: false,
            };
            let kept = amend(&*self.library, self.replica.id(), &version).await;
            self.warnings.push(format!(
                "{} changed while it lacked some steps. {}",
                path.display(),
                kept.map_or_else(|error| error.message, |()| "document versions has them.".into())
            ));
        } else if is_behind {
            self.warnings
                .push(format!("{} lacks the latest steps. The next change saves them.", path.display()));
        }
        self.bind(&path, Known { revision: if has_changed { revision } else { known.revision }, ..known });
        if let Some(binding) = self.binding.as_mut().filter(|_| !has_changed) {
            binding.tried = Some((self.root.stamp(&path), revision));
            if let Some(read) = on_disk
                .filter(|_| is_behind)
                .and_then(|bytes| files::decode(&bytes, &Default::default()).ok())
            {
                binding.base.apply(&ops_towards(
                    &read.document,
                    &binding.base,
                    &path,
                    self.library.random() >> 1,
                ));
            }
        }
        self.follow_file().await;
    }

    pub async fn open_path(&mut self, path: &Path) -> Result<()> {
        let lock = self.root.lock(path);
        let (bytes, host) = (self.root.read(path)?, self.library.clone());
        let imported = files::decode(&bytes, &Default::default()).map_err(at(path))?;
        self.warnings.extend(imported.report.notices);
        let known = host.fact::<Known>(&self.key_of(path)).filter(|_| can_hold_a_document(path));
        if let Some(opened) = async { library::open(&*host, &known?.document, self.seat).await.ok() }.await {
            drop(lock);
            host.note(&format!("path {}", opened.0.id()), &self.root.path.join(path));
            self.switch_to(opened).await;
            self.bind_again().await;
            return Ok(());
        }
        let mut document = imported.document;
        let name = name_from_file(&path.file_name().unwrap_or_default().to_string_lossy(), &document.name);
        document.rename(&name);
        let is_misnamed = format::recognise(&bytes)?
            != if is_flat(path) { format::Kind::Png } else { format::Kind::Aseprite };
        // All that can fail comes before the switch.
        let id = library::shelve(&*host, document.clone(), &library::list(&*host).await?).await?.id;
        amend(
            &*host,
            &id,
            &Amendment::AddVersion { name: "The original file".into(), document, is_automatic: false },
        )
        .await?;
        self.switch_to(library::open(&*host, &id, self.seat).await?).await;
        if !can_hold_a_document(path) || is_misnamed {
            self.warnings.push(format!("{} is left as it is: only .aseprite and .png files are saved back. Export to keep changes in a file.", path.display()));
            return Ok(());
        }
        self.bind(path, Known { document: self.replica.id().into(), hash: xxh3_128(&bytes), revision: 0 });
        Ok(())
    }

    /// The file is written before the document opens, so that a refusal changes nothing.
    pub async fn create_at(&mut self, document: Document, path: &Path) -> Result<()> {
        let _lock = self.root.lock(path);
        ensure!(
            self.root.read_if_there(path)?.is_none(),
            InvalidInput,
            "{}: the file exists. Open it, or choose another path.",
            path.display()
        );
        let bytes = encode(&document, path)?.bytes;
        self.root.write(path, &bytes, None)?;
        self.switch_to(library::begin(&*self.library, document, self.seat)).await;
        self.bind(path, Known { document: self.replica.id().into(), hash: xxh3_128(&bytes), revision: 0 });
        Ok(())
    }

    /// It costs one look at the file's time, unless the file or the document has changed.
    pub async fn follow_file(&mut self) {
        let state = |workshop: &Self, path: &Path| {
            Some((workshop.root.stamp(path), workshop.desk.session.revision()))
        };
        let due = self.binding.as_ref().is_some_and(|binding| binding.tried != state(self, &binding.path));
        let Some(mut binding) = self.binding.take_if(|_| due) else { return };
        let lock = self.root.lock(&binding.path);
        let stamp = self.root.stamp(&binding.path);
        let outcome = self.bring_together(&mut binding, stamp).await;
        // Only a file that this program has just written may have a later stamp than the one that it read.
        binding.tried = if outcome == Ok(true) {
            state(self, &binding.path)
        } else {
            Some((stamp, self.desk.session.revision()))
        };
        binding.trouble = outcome.err().map(|error| error.message);
        drop(lock);
        self.binding = Some(binding);
    }

    /// Whether it wrote the file.
    async fn bring_together(&mut self, binding: &mut Binding, stamp: Stamp) -> Result<bool> {
        let (path, key) = (binding.path.clone(), self.key_of(&binding.path));
        self.tell(Event::Poked).await;
        let on_disk = self.root.read_if_there(&path)?.map(|bytes| (xxh3_128(&bytes), bytes));
        let is_news = |known: &Known| {
            let is_there =
                on_disk.as_ref().is_some_and(|(hash, _)| *hash == known.hash && *hash != binding.known.hash);
            known.document == binding.known.document && (is_there || known.revision > binding.known.revision)
        };
        // Another program on this library has written it, from steps that are in the log.
        if let Some(known) = self.library.fact(&key).filter(is_news) {
            (binding.known, binding.base) = (known, self.desk.session.editor.state().clone());
        }
        if let Some((hash, bytes)) = on_disk.filter(|(hash, _)| *hash != binding.known.hash) {
            self.take_in(binding, &bytes).await.map_err(at(&path))?;
            binding.known.hash = hash;
            self.remember(binding);
        }
        if binding.holds(&self.desk.session.editor) {
            return Ok(false);
        }
        let ExportedFile { bytes, warnings, .. } = encode(self.desk.document(), &path)?;
        self.root.write(&path, &bytes, stamp)?;
        self.warn(warnings);
        (binding.known.hash, binding.known.revision) = (xxh3_128(&bytes), self.desk.session.revision());
        binding.base = self.desk.session.editor.state().clone();
        self.remember(binding);
        Ok(true)
    }

    /// A file that has steps which the library lacks must look changed to whoever opens it next.
    fn remember(&self, binding: &Binding) {
        if !self.replica.has_unsaved(&self.desk.session.editor) {
            self.library.note(&self.key_of(&binding.path), &binding.known);
        }
    }

    fn warn(&mut self, warnings: Vec<String>) {
        self.warnings.retain(|earlier| !warnings.contains(earlier));
        self.warnings.extend(warnings);
    }

    /// What differs between the file as it was and as it is becomes someone else's step.
    async fn take_in(&mut self, binding: &mut Binding, bytes: &[u8]) -> Result<()> {
        let (Imported { document: read, report }, host) =
            (files::decode(bytes, &Default::default())?, self.library.clone());
        self.warn(report.notices);
        let (ops, mut after) =
            (ops_towards(&read, &binding.base, &binding.path, host.random() >> 1), binding.base.clone());
        after.apply(&ops);
        // Linked cels, opacity or a blend mode can keep layers from showing a flat picture.
        if is_flat(&binding.path) && !pictures(after.document()).eq(pictures(&read)) {
            amend(
                &*host,
                self.replica.id(),
                &Amendment::AddVersion {
                    name: "The changed file".into(),
                    document: read,
                    is_automatic: false,
                },
            )
            .await?;
            self.warn(vec![format!("{} changed in a way that the layers cannot show exactly. document versions has it as it was.", binding.path.display())]);
        }
        if ops.records.is_empty() && ops.writes.is_empty() {
            return Ok(());
        }
        let change = Change {
            id: ChangeId(host.random(), 1),
            seat: FILES_SEAT,
            by: "another program".into(),
            actor: Actor::Person,
            what: "change to the file".into(),
            story: Default::default(),
            time: host.now(),
            revision: self.desk.session.revision() + 1,
            walk: Default::default(),
            marks: Vec::new(),
            ops,
        };
        host.append(self.replica.id(), vec![encode_change(&change).into()], None).await?;
        binding.base = after;
        // The file has this step already. It is written again only if it lacks others.
        binding.known.revision += 1;
        self.tell(Event::Poked).await;
        Ok(())
    }
}
