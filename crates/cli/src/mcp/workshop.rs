//! The program's documents: the one that the agent is in, and those that it has left but whose files still need saving.

use super::McpOptions;
use super::binding::kind_at;
use super::library::SqliteHost;
use super::links::{Loopback, NativeNetwork};
use super::open_document::OpenDocument;
use super::people::Waiter;
use super::root::Root;
use super::transport::Queue;
use crate::files::{self, at};
use include_dir::Dir;
use pixel_duet_core::agent::studio::Agent;
use pixel_duet_core::bound_file::FileRecord;
use pixel_duet_core::document::Document;
use pixel_duet_core::document::exchange::name_from_file;
use pixel_duet_core::error::{Code, Result};
use pixel_duet_core::format::{self, FileKind, in_place};
use pixel_duet_core::replica::{HeadUpdate, ReplicaEvent, library, update_head};
use pixel_duet_core::sharing::Device;
use pixel_duet_core::{ensure, error};
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// How often it looks at the files, and for other programs' changes to the library.
const LOOK_EVERY: Duration = Duration::from_millis(150);
/// How long it waits at its end for rooms to take its last changes.
const FAREWELL: Duration = Duration::from_secs(2);

/// What all open documents share.
pub struct Context {
    pub root: Root,
    pub library: Rc<SqliteHost>,
    pub loopback: Rc<Loopback>,
    pub relays: Vec<url::Url>,
    pub client_id: u64,
    _client_id_lock: Option<std::fs::File>,
}

impl Context {
    pub fn device(&self, network: NativeNetwork) -> Device {
        Device { host: self.library.clone(), network: Rc::new(network), token: String::new() }
    }
}

pub struct Workshop {
    pub context: Rc<Context>,
    pub agent: Agent,
    pub current: OpenDocument,
    pub background: Vec<OpenDocument>,
    pub waiters: Vec<Waiter>,
}

impl Workshop {
    /// It starts on a blank canvas, since another program may be at work in the last document.
    pub async fn start(
        options: McpOptions,
        site: &'static Dir<'static>,
    ) -> std::result::Result<Self, String> {
        let root = Root::open(options.root.as_deref())?;
        let data = crate::data_folder(options.data)?;
        let library = Rc::new(SqliteHost::open(&data, &root)?);
        let (client_id, _client_id_lock) = library.take_client_id(&data);
        let loopback = Rc::new(Loopback {
            library: Rc::clone(&library),
            data,
            port: options.port,
            site,
            lock: Default::default(),
        });
        let blank = library::blank(&*library, &[], client_id);
        let context =
            Rc::new(Context { root, library, loopback, relays: options.relay, client_id, _client_id_lock });
        let mut current = OpenDocument::start(&context, blank).await;
        current.follow_room(false);
        Ok(Self { context, agent: Agent::default(), current, background: Vec::new(), waiters: Vec::new() })
    }

    /// Answers calls one at a time until stdin closes or `stop` comes, and in between follows what others do. It fails
    /// if work is then still not saved.
    pub async fn work(
        mut self,
        mut calls: Queue,
        stop: impl Future<Output = ()>,
    ) -> std::result::Result<(), String> {
        let mut stop = std::pin::pin!(stop);
        loop {
            tokio::select! {
                biased;
                () = &mut stop => break,
                job = calls.next() => match job {
                    Some(job) => self.answer(job).await,
                    None => break,
                },
                () = self.until_due() => self.attend().await,
            }
            self.answer_waiters(Some(Instant::now()));
        }
        self.answer_waiters(None);
        let deadline = Instant::now() + FAREWELL;
        let mut unsaved = Vec::new();
        for document in [self.current].into_iter().chain(self.background) {
            unsaved.extend(document.close(deadline).await);
        }
        if unsaved.is_empty() { Ok(()) } else { Err(unsaved.join("\npixel-duet: ")) }
    }

    pub fn until_due(&self) -> impl Future<Output = ()> + use<> {
        let library = Rc::clone(&self.context.library);
        async move {
            tokio::select! {
                () = library.announced.notified() => {}
                () = sleep(LOOK_EVERY) => {}
            }
        }
    }

    pub async fn attend(&mut self) {
        self.current.attend().await;
        for mut document in std::mem::take(&mut self.background) {
            document.attend().await;
            self.put_aside(document).await;
        }
    }

    async fn put_aside(&mut self, mut document: OpenDocument) {
        self.current.warnings.append(&mut document.warnings);
        if document.is_needed_for_file() {
            self.background.push(document);
        } else {
            document.tell(ReplicaEvent::Left).await;
        }
    }

    /// It is refused while the open document's work is in memory alone.
    pub async fn ensure_may_leave(&mut self) -> Result<()> {
        self.current.ui.session.ensure_unpaused()?;
        self.current.tell(ReplicaEvent::Poked).await;
        match self.current.risk_of_loss() {
            Some(cause) => {
                Err(error!(Busy, "The open document is not saved. {cause} Export it, or make room."))
            }
            None => Ok(()),
        }
    }

    async fn switch_to(&mut self, mut next: OpenDocument) {
        next.ui.session.epoch = self.current.ui.session.epoch + 1;
        next.follow_room(true);
        let left = std::mem::replace(&mut self.current, next);
        self.put_aside(left).await;
        // A file that was made anew where an old one had gone belongs to the new document alone.
        let path = self.current.path();
        self.background.retain(|document| document.path() != path);
    }

    pub async fn open_stored(&mut self, id: &str) -> Result<()> {
        if self.current.replica.id() == id {
            return Ok(());
        }
        let next = match self.background.iter().position(|document| document.replica.id() == id) {
            Some(index) => self.background.remove(index),
            None => {
                let opened = library::open(&*self.context.library, id, self.context.client_id).await?;
                let mut next = OpenDocument::start(&self.context, opened).await;
                next.bind_again().await;
                next
            }
        };
        self.switch_to(next).await;
        Ok(())
    }

    pub async fn open_new(&mut self, document: Document) {
        let begun = library::begin(&*self.context.library, document, self.context.client_id);
        let next = OpenDocument::start(&self.context, begun).await;
        self.switch_to(next).await;
    }

    /// The file is written before the document opens, so that a refusal changes nothing.
    pub async fn create_at(&mut self, document: Document, path: &Path, kind: FileKind) -> Result<()> {
        let context = Rc::clone(&self.context);
        let _lock = context.root.lock(path);
        ensure!(
            context.root.read_if_there(path)?.is_none(),
            InvalidInput,
            "{}: the file exists. Open it, or choose another path.",
            path.display()
        );
        let bytes = in_place::new_file(&document, kind).map_err(at(path))?;
        context.root.write(path, &bytes, None)?;
        let mut next =
            OpenDocument::start(&context, library::begin(&*context.library, document, context.client_id))
                .await;
        next.bind(path, kind, FileRecord::first(next.replica.id(), &bytes)).await;
        self.switch_to(next).await;
        Ok(())
    }

    /// The document that the library has for the file, or else a new one.
    pub async fn open_path(&mut self, path: &Path) -> Result<()> {
        let context = Rc::clone(&self.context);
        let host = &*context.library;
        let _lock = context.root.lock(path);
        let bytes = context.root.read(path)?;
        let imported = files::decode(&bytes, &Default::default()).map_err(at(path))?;
        let kind = kind_at(path).filter(|kind| format::recognise(&bytes) == Ok(*kind));
        let mut warnings = imported.report.notices;
        if !imported.report.losses.is_empty() && kind.is_some() {
            warnings.push(format!(
                "Saving would lose that, so {} takes no steps. Export a copy to work on.",
                path.display()
            ));
        }
        if let Some(record) = context.file_record(path)?.filter(|_| kind.is_some()) {
            host.note(&format!("path {}", record.document), &context.root.path.join(path));
            match self.open_stored(&record.document).await {
                Ok(()) => {
                    self.current.warnings.splice(..0, warnings);
                    return Ok(());
                }
                // The document was deleted, or never reached the library.
                Err(error) if error.code == Code::NotFound => {}
                Err(error) if error.code == Code::UnsupportedFile => {
                    warnings.push(format!("Its history starts anew. {}", error.message))
                }
                Err(error) => return Err(error),
            }
        }
        let mut document = imported.document;
        let name = name_from_file(&path.file_name().unwrap_or_default().to_string_lossy(), &document.name);
        document.rename(&name);
        // All that can fail comes before the switch.
        let id = library::store_new(host, document.clone(), &library::list(host).await?).await?.id;
        let original =
            HeadUpdate::AddVersion { name: "The original file".into(), document, is_automatic: false };
        update_head(host, &id, &original).await?;
        let mut next =
            OpenDocument::start(&context, library::open(host, &id, context.client_id).await?).await;
        next.warnings.extend(warnings);
        match kind {
            Some(kind) => next.bind(path, kind, FileRecord::first(&id, &bytes)).await,
            None => next.warnings.push(format!(
                "{} is left as it is: only .aseprite and .png files are saved back. Export to keep changes in a file.",
                path.display()
            )),
        }
        self.switch_to(next).await;
        Ok(())
    }
}
