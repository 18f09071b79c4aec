//! The rules that keep a document and its file on disk in step.
//!
//! Whoever owns the disk reads the file, asks [`BoundFile::review`] what to do, does it, and reports back. Two rules
//! decide everything:
//! - A step is saved only into the art that it was made on. If the file has become something else meanwhile, the file
//!   wins and the step is kept as a version.
//! - A file that is gone is never written again.

use crate::document::Document;
use crate::edit::change::{Change, ChangeId, FILE_CLIENT_ID};
use crate::edit::{Editor, SaveCheck};
use crate::error::{Result, counted};
use crate::format::FileKind;
use crate::format::in_place::{Original, SaveLimits, SavedFile};
use serde::{Deserialize, Serialize};
use std::rc::Rc;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

/// A step that arrives from a person's page within this long was made in sight of the file's latest change.
const TRAVEL_MS: u64 = 2000;

/// What a library remembers of a file from one run to the next.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FileRecord {
    pub document: String,
    /// Of its bytes when they were last read or written, and the document's revision then.
    pub hash: u128,
    pub revision: u64,
    /// When another program's change to it was last taken in, in milliseconds since 1970.
    #[serde(default)]
    changed_at: u64,
    /// Of the bytes that a save last wrote. The file may come back to them, as with a branch.
    #[serde(default)]
    saved_hash: Option<u128>,
    /// Of the bytes that another program last left. Undoing every step saves those again, and they are still not ours.
    #[serde(default)]
    found_hash: Option<u128>,
}

impl FileRecord {
    /// For a document that has just been made from these bytes, or they from it.
    pub fn first(document: &str, bytes: &[u8]) -> Self {
        Self {
            document: document.into(),
            hash: xxh3_128(bytes),
            revision: 0,
            changed_at: 0,
            saved_hash: None,
            found_hash: Some(xxh3_128(bytes)),
        }
    }

    /// For a file that has just been made from a document.
    pub fn of_new_file(document: &str, bytes: &[u8]) -> Self {
        Self { saved_hash: Some(xxh3_128(bytes)), found_hash: None, ..Self::first(document, bytes) }
    }

    pub fn is_own_save(&self, bytes: &[u8]) -> bool {
        let hash = Some(xxh3_128(bytes));
        self.saved_hash == hash && self.found_hash != hash
    }
}

pub struct BoundFile {
    pub record: FileRecord,
    kind: FileKind,
    /// `None` until the file has been read.
    original: Option<Rc<Original>>,
    original_id: u64,
    /// See [`BoundFile::recall`].
    replaced: Option<Vec<u8>>,
    /// The document's revision when it was opened. Opening alone writes nothing, even if the file lacks steps.
    opened_at: Option<u64>,
}

pub enum FileAction {
    Nothing,
    Write(SavedFile),
    TakeIn(Box<Incoming>),
}

/// What another program has made of the file.
pub struct Incoming {
    /// For the document's log. `None` if the document already is what the file has.
    pub change: Option<Change>,
    /// What that change would otherwise lose, each under the name of the version to keep it as.
    pub versions: Vec<(&'static str, Document)>,
    pub warnings: Vec<String>,
    original: Original,
    hash: u128,
    revision: u64,
}

impl BoundFile {
    pub fn new(record: FileRecord, kind: FileKind, editor: &Editor) -> Self {
        Self {
            record,
            kind,
            original: None,
            original_id: 0,
            replaced: None,
            opened_at: Some(editor.revision()),
        }
    }

    pub fn lacks_steps(&self, editor: &Editor) -> bool {
        self.record.revision != editor.revision()
    }

    /// Whether it lacks steps that were made since it was opened.
    pub fn wants_saving(&self, editor: &Editor) -> bool {
        self.lacks_steps(editor) && self.opened_at != Some(editor.revision())
    }

    /// Steps that it lacked when it was opened are to be saved after all.
    pub fn want_saving(&mut self) {
        self.opened_at = None;
    }

    pub fn limits(&self) -> SaveLimits {
        self.original.as_ref().map(|original| original.limits()).unwrap_or_default()
    }

    /// Differs whenever [`BoundFile::limits`] may.
    pub fn limits_id(&self) -> u64 {
        self.original_id
    }

    fn start_from(&mut self, original: Original) -> Rc<Original> {
        self.original_id = xxh3_64(original.bytes());
        Rc::clone(self.original.insert(Rc::new(original)))
    }

    /// For the session, which then refuses a step that the file cannot hold.
    pub fn check(&self, name: String) -> Option<SaveCheck> {
        let original = Rc::clone(self.original.as_ref()?);
        Some(Rc::new(move |document| original.check(document).map_err(|error| error.within(&name))))
    }

    pub fn left_out(&self, document: &Document) -> Vec<&'static str> {
        self.original.as_ref().map(|original| original.left_out(document)).unwrap_or_default()
    }

    /// Takes what another program on the same library has noted, which saved the file from steps that are in the log.
    pub fn adopt(&mut self, theirs: FileRecord, bytes: &[u8]) {
        if theirs.document != self.record.document {
            return;
        }
        let is_on_disk = theirs.hash != self.record.hash && theirs.hash == xxh3_128(bytes);
        if is_on_disk || theirs.revision > self.record.revision {
            if theirs.hash != self.record.hash {
                self.original = None;
            }
            self.record = theirs;
        }
    }

    /// `bytes` are the file's as they are now. `random` gives ids for what is new.
    pub fn review(
        &mut self,
        editor: &Editor,
        bytes: Vec<u8>,
        now: u64,
        random: impl Fn() -> u64,
    ) -> Result<FileAction> {
        let hash = xxh3_128(&bytes);
        if hash != self.record.hash || self.has_late_step(editor) {
            return Ok(FileAction::TakeIn(Box::new(self.incoming(editor, bytes, now, random)?)));
        }
        let original = match self.original.clone() {
            Some(original) => original,
            None => {
                let original = self.resume(editor, bytes, random() >> 1)?;
                self.start_from(original)
            }
        };
        if !self.wants_saving(editor) {
            return Ok(FileAction::Nothing);
        }
        let saved = original.save(editor.document())?;
        if xxh3_128(&saved.bytes) == hash {
            self.record.revision = editor.revision();
            return Ok(FileAction::Nothing);
        }
        Ok(FileAction::Write(saved))
    }

    /// What saves start from, for a file that is as the library last knew it.
    fn resume(&mut self, editor: &Editor, bytes: Vec<u8>, first_id: u64) -> Result<Original> {
        let (read, _) = Original::read(bytes, self.kind)?;
        let document = editor.document();
        let is_behind = self.lacks_steps(editor) && !read.holds(document);
        let saved = if is_behind { &read.applied_to(document, first_id) } else { document };
        if saved == document {
            self.record.revision = editor.revision();
        }
        let earlier = self.replaced.take().and_then(|bytes| Original::read(bytes, self.kind).ok());
        let earlier = earlier.map(|(earlier, _)| {
            let then = earlier.applied_to(saved, first_id);
            earlier.standing_for(&then)
        });
        // It still counts only if saving into it gives the file as it is now.
        let leads_here =
            |earlier: &Original| earlier.save(saved).is_ok_and(|file| file.bytes == read.bytes());
        Ok(earlier.filter(leads_here).unwrap_or_else(|| read.standing_for(saved)))
    }

    /// The file as another program left it, if the next save is the one that replaces that. The library keeps these
    /// bytes, since they may hold more than a document does, and undo must give them back in a later run too.
    pub fn about_to_replace(&self) -> Option<&[u8]> {
        Some(self.original.as_ref()?.bytes()).filter(|bytes| xxh3_128(bytes) == self.record.hash)
    }

    /// Before a review, gives back what [`BoundFile::about_to_replace`] last gave, if the review can use it.
    pub fn recall(&mut self, replaced: impl FnOnce() -> Option<Vec<u8>>) {
        if self.original.is_none() {
            self.replaced = replaced();
        }
    }

    /// A person who drew while no program ran sends their steps late, when the file may have become other art.
    fn has_late_step(&self, editor: &Editor) -> bool {
        let mut unsaved = editor.history().changes().iter().filter(|step| step.id > self.record.revision);
        self.wants_saving(editor)
            && unsaved.any(|step| step.change.time.saturating_add(TRAVEL_MS) < self.record.changed_at)
    }

    fn incoming(
        &self,
        editor: &Editor,
        bytes: Vec<u8>,
        now: u64,
        random: impl Fn() -> u64,
    ) -> Result<Incoming> {
        let hash = xxh3_128(&bytes);
        let (read, mut warnings) = Original::read(bytes, self.kind)?;
        let document = editor.document();
        let mut state = editor.state().clone();
        // A program that is killed between saving and noting that it has saved leaves such a file.
        let ops = match read.holds(document) {
            true => Default::default(),
            false => state.ops_restoring(&read.applied_to(document, random() >> 1), random()),
        };
        state.apply(&ops);
        let differs = !ops.is_empty();
        let mut versions = Vec::new();
        if differs && self.lacks_steps(editor) {
            versions.push(("Before the file changed", document.clone()));
            warnings.push(
                "It changed while it lacked some steps, so they were not put into it. The version \"Before the file \
                changed\" has them."
                    .into(),
            );
        }
        if self.kind == FileKind::Png && state.document().layers != document.layers {
            versions.push(("Before the layers were flattened", document.clone()));
            warnings.push(
                "It changed in a way that the layers cannot show, so the document is now its flat picture. The \
                version \"Before the layers were flattened\" has the layers."
                    .into(),
            );
        }
        let conflicts = state.document().conflicts_since(document);
        if conflicts > 0 {
            warnings.push(format!(
                "A merge has left {} in it, each with a note.",
                counted(conflicts, "conflict")
            ));
        }
        let revision = editor.revision() + u64::from(differs);
        let change = differs.then(|| Change {
            by: "another program".into(),
            ..Change::outside(ChangeId(random(), 1), FILE_CLIENT_ID, "change to the file", now, revision, ops)
        });
        Ok(Incoming {
            change,
            versions,
            warnings,
            original: read.standing_for(state.document()),
            hash,
            revision,
        })
    }

    /// Its versions are kept, and its change is in the log.
    pub fn took_in(&mut self, incoming: Incoming) {
        if let Some(change) = incoming.change.filter(|_| incoming.hash != self.record.hash) {
            self.record.changed_at = change.time;
        }
        if self.record.saved_hash != Some(incoming.hash) {
            self.record.found_hash = Some(incoming.hash);
        }
        self.record.hash = incoming.hash;
        self.record.revision = incoming.revision;
        self.start_from(incoming.original);
    }

    /// `revision` is the document's as of the review. It may have gone on while the file was being written.
    pub fn wrote(&mut self, bytes: &[u8], revision: u64) {
        self.record.hash = xxh3_128(bytes);
        self.record.revision = revision;
        self.record.saved_hash = Some(self.record.hash);
    }
}
