//! A tool call in the program: the page's own tool, with paths, pictures and links around it.

use super::binding::kind_at;
use super::picture::{self, PictureGuides};
use super::workshop::Workshop;
use super::{Job, tools};
use crate::files::{self, at};
use pixel_duet_core::agent::Fields;
use pixel_duet_core::agent::input::Input;
use pixel_duet_core::agent::studio::{self, Agent, Answer, LibraryEntry, MAX_RESULT, ToolEffect};
use pixel_duet_core::calling::{self, ToolOutcome};
use pixel_duet_core::document::exchange::{Imported, name_from_file};
use pixel_duet_core::document::{FrameId, MAX_SIDE, unused_name};
use pixel_duet_core::edit::Session;
use pixel_duet_core::error::{Result, quoted};
use pixel_duet_core::geometry::Rect;
use pixel_duet_core::replica::activity::EntryKind;
use pixel_duet_core::replica::{DocumentSummary, Host, ReplicaEvent, library};
use pixel_duet_core::{ensure, error, format};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::PathBuf;
use tokio::time::Instant;

/// `look` shows all of a canvas up to this side, and of a larger one this much around the change.
const SMALL_CANVAS: i32 = 256;
const CONTEXT: i32 = 8;
const FILES_ROOM: usize = 3500;
/// Starts the cursor of a page of `files`. The path of the page's first follows.
const FILE_CURSOR: &str = "file:";

struct Call<'a> {
    tool: &'a str,
    /// As it was sent.
    given: Input<'a>,
    /// As the page's tool gets it.
    input: Value,
    path: Option<PathBuf>,
    picture: Option<Vec<u8>>,
}

enum Outcome {
    /// With a PNG, if the call shows something.
    Done(Fields, Option<Vec<u8>>),
    /// It is answered when there is news, or after so many seconds.
    Waits(u64),
}

impl Workshop {
    pub async fn answer(&mut self, Job { tool, input, reply }: Job) {
        if reply.is_closed() {
            return;
        }
        self.current.retry_file();
        self.attend().await;
        self.answer_waiters(Some(Instant::now()));
        let moment = |session: &Session| (session.epoch, session.revision());
        let before = moment(&self.current.ui.session);
        let (fields, picture) = match self.attempt(&tool, &input).await {
            Ok(Outcome::Waits(seconds)) => return self.wait(seconds, reply),
            Ok(Outcome::Done(fields, picture)) => (Ok(fields), picture),
            Err(error) => (Err(error), None),
        };
        // What a cancelled call would have told is kept for the next.
        if !reply.is_closed() {
            let has_changed = before != moment(&self.current.ui.session);
            reply.send((self.result(fields, has_changed), picture)).ok();
        }
    }

    /// With the warnings that are due, and the file that the call was about.
    pub fn result(&mut self, mut fields: Result<Fields>, has_changed: bool) -> Value {
        if let Ok(fields) = &mut fields {
            let of_saving = self.saving_warnings(has_changed);
            fields.warn(of_saving.into_iter().chain(std::mem::take(&mut self.current.warnings)));
        }
        let mut result = self.agent.reply(&self.current.ui.session, fields);
        // In an export's result, `file` is what it wrote.
        let name = if result.0.contains_key("file") { "source" } else { "file" };
        result.set(name, self.current.path());
        result.into()
    }

    fn saving_warnings(&self, has_changed: bool) -> Vec<String> {
        let current = &self.current;
        let mut warnings = Vec::from_iter(current.file_failure());
        warnings.extend(current.storage_failure().map(|cause| format!("Not in the library. {cause}")));
        if has_changed {
            let of_room = current.connection.as_ref().and_then(|state| state.as_ref().err());
            warnings
                .extend(of_room.map(|failure| format!("Others do not have this yet. {}", failure.words())));
            warnings.extend(current.shortfall());
        }
        warnings.extend(self.background.iter().filter_map(|document| document.unsaved_file()));
        warnings
    }

    async fn attempt(&mut self, tool: &str, value: &Value) -> Result<Outcome> {
        let definition = tools::definition_of(tool)
            .ok_or_else(|| error!(NotFound, "There is no tool {}.", quoted(tool)))?;
        let op = if tool == "document" { value["op"].as_str().unwrap_or_default() } else { "" };
        self.agent.extension = tools::extension(tool, op);
        self.agent.extension.added_characters =
            self.current.path().map_or(0, |path| json!({"file": path}).to_string().len());
        // The page's tool refuses unknown fields, and may know more of them than its definition has.
        let given = Input::unchecked(value, definition, self.agent.extension);
        let takes_path = self.agent.extension.fields.iter().any(|field| field.name == "path");
        let path = if takes_path { given.text("path")? } else { None };
        let path = path.map(|path| self.context.root.resolve(path)).transpose()?;
        let mut call = Call { tool, given, input: value.clone(), path, picture: None };
        let own_op =
            |name: &str| Input::extended(value, definition, self.agent.extension, &[])?.allow_only(name, &[]);
        let mut fields = match op {
            // With a layer or frames, `link` is the page's op that links cels.
            "link" if !given.has("layer") && !given.has("frame") => {
                own_op("link without a layer or frame")?;
                self.link().await?
            }
            "wait" => {
                own_op("wait")?;
                return Ok(Outcome::Waits(given.integer("seconds", 0..=50)?.unwrap_or(25) as u64));
            }
            "open" if given.has("path") || given.has("link") => {
                own_op("open with a path or link")?;
                self.open(&call).await?
            }
            "list" => self.list(&mut call).await?,
            _ => self.run(&mut call, op).await?,
        };
        if matches!(op, "open" | "new" | "info") {
            fields.set("path", self.current.path());
        }
        if let Some(Value::String(help)) = fields.0.get_mut("help").filter(|_| value["topic"] == "files") {
            help.insert_str(0, tools::FILES_HELP);
        }
        Ok(Outcome::Done(fields, call.picture))
    }

    /// The documents, and once they have all been listed, the files. One cursor goes through both.
    async fn list(&mut self, call: &mut Call<'_>) -> Result<Fields> {
        let first_file = call.given.text("cursor")?.and_then(|cursor| cursor.strip_prefix(FILE_CURSOR));
        if first_file.is_some() {
            call.input["cursor"] = Value::Null;
        }
        let documents = self.run(call, "list").await?;
        let mut fields = if first_file.is_some() { Fields::default() } else { documents };
        let root = &self.context.root;
        fields
            .always("root", root.path.to_string_lossy())
            .warn(root.ensure_reachable().err().map(|error| error.message));
        let wanted = call.given.text("name")?.unwrap_or_default().to_lowercase();
        let found =
            Vec::from_iter(root.find_art().into_iter().filter(|path| path.to_lowercase().contains(&wanted)));
        let start = match first_file {
            Some(first) => found.iter().position(|path| path == first).ok_or_else(|| {
                error!(StaleCursor, "cursor: the files have changed. List again without it.")
            })?,
            None => 0,
        };
        let has_more_documents = fields.0.contains_key("cursor");
        let room = if has_more_documents { 0 } else { MAX_RESULT.saturating_sub(fields.size() + 1500) };
        fields.list("files", found[start..].iter().map(|path| path.as_str().into()), room.min(FILES_ROOM));
        let listed = fields.0.get("files").and_then(Value::as_array).map_or(0, Vec::len);
        fields.set("filesTotal", (listed < found.len()).then_some(found.len()));
        if !has_more_documents {
            fields.set("cursor", found.get(start + listed).map(|next| format!("{FILE_CURSOR}{next}")));
        }
        Ok(fields)
    }

    async fn library_entries(&self, tool: &str, input: &Value) -> Result<Vec<LibraryEntry>> {
        if !studio::needs(tool, input).library {
            return Ok(Vec::new());
        }
        let mut entries = library::list(&*self.context.library).await?;
        entries.sort_by_key(|entry| entry.id != self.current.replica.id());
        if !self.current.replica.is_stored() {
            let summary = Some(DocumentSummary::plain(self.current.ui.document(), 0));
            entries.insert(
                0,
                library::StoredDocument {
                    id: self.current.replica.id().into(),
                    summary,
                    sharing: Default::default(),
                },
            );
        }
        library::tell_apart(&mut entries);
        Ok(entries
            .into_iter()
            .skip(1)
            .filter_map(|entry| {
                entry.summary.map(|summary| LibraryEntry {
                    id: entry.id,
                    name: summary.name,
                    size: summary.size,
                })
            })
            .collect())
    }

    /// Gives the page's tool what a path stands for.
    fn prepare(&mut self, call: &mut Call, op: &str, library_entries: &[LibraryEntry]) -> Result<()> {
        let (input, Some(path)) = (&mut call.input, &call.path) else {
            let is_offered = call.tool == "export_pixel_art" && call.input["deliver"] != "data";
            ensure!(!is_offered, InvalidInput, "path: give the file to write, such as \"art/hero.png\".");
            return Ok(());
        };
        match call.tool {
            "export_pixel_art" => {
                ensure!(input["deliver"] != "data", InvalidInput, "deliver: leave it out to write at path.");
                input["format"] =
                    files::format_name(files::format_for(path, input["format"].as_str())?).into();
                input["scale"] =
                    Some(input["scale"].take()).filter(|scale| !scale.is_null()).unwrap_or(json!(1));
            }
            "import_image" => {
                ensure!(
                    input["dataUrl"].is_null() && input["document"].is_null(),
                    InvalidInput,
                    "path: it takes the place of dataUrl and document."
                );
                self.agent.attachment = Some(self.context.root.read(path)?);
            }
            _ if op == "new" => {
                ensure!(
                    kind_at(path).is_some(),
                    InvalidInput,
                    "{}: a document is kept in an .aseprite or a .png file.",
                    path.display()
                );
                ensure!(
                    !input["size"].is_null(),
                    InvalidInput,
                    "size: a file needs one, as [width, height]."
                );
                // Files in different folders can have one name, and it is the path that tells them apart.
                let wanted = input["name"].as_str().map_or_else(
                    || name_from_file(&path.file_name().unwrap_or_default().to_string_lossy(), ""),
                    String::from,
                );
                let is_taken = |name: &str| {
                    name == self.current.ui.document().name
                        || library_entries.iter().any(|other| other.name == name)
                };
                input["name"] = unused_name(&wanted, is_taken).into();
            }
            _ => {}
        }
        Ok(())
    }

    /// Runs a tool, and saves what it did.
    async fn commit(
        &mut self,
        call: &Call<'_>,
        tool: impl FnOnce(&mut Agent, &mut Session) -> Result<Answer>,
    ) -> Result<ToolOutcome> {
        let kind = calling::kind_of(call.tool, &call.input);
        // No other copy of this program saves between this look at the file and the step's own save.
        let changed_file = self.current.path().filter(|_| kind != EntryKind::Read);
        let _lock = changed_file.and_then(|path| self.context.root.lock(path));
        self.current.follow_file().await;
        let done = calling::run(&mut self.current.ui, self.context.library.now(), kind, |session| {
            tool(&mut self.agent, session)
        })?;
        if done.revision.is_some() {
            self.current.tell(ReplicaEvent::Edited).await;
            self.current.follow_file().await;
            self.current.follow_room(true);
        }
        Ok(done)
    }

    async fn run(&mut self, call: &mut Call<'_>, op: &str) -> Result<Fields> {
        let library_entries = self.library_entries(call.tool, &call.input).await?;
        let host = self.context.library.clone();
        let revision = self.current.ui.session.revision();
        self.agent.attachment = None;
        self.prepare(call, op, &library_entries)?;
        let (looks, marks) = (
            call.given.flag("look")?,
            PictureGuides {
                grid: call.given.integer("grid", 1..=MAX_SIDE.into())?.map(|grid| grid as i32),
                is_tiled: call.given.flag("tiled")?,
            },
        );
        let mut seen = None;
        let tool = |agent: &mut Agent, session: &mut Session| {
            let mut answer = agent.call(session, &library_entries, call.tool, &call.input)?;
            seen = answer.effect.take_if(|effect| matches!(effect, ToolEffect::View { .. }));
            Ok(answer)
        };
        let (mut done, source) =
            (self.commit(call, tool).await?, call.path.clone().unwrap_or("dataUrl".into()));
        while let Some(effect) = done.effect.take().or(seen.take()) {
            match effect {
                ToolEffect::Import { bytes, options, stamp } => {
                    let decoded = calling::palette_file(&bytes, &stamp)
                        .transpose()
                        .unwrap_or_else(|| files::decode(&bytes, &options));
                    let imported = decoded
                        .map_err(|error| if call.path.is_some() { at(&source)(error) } else { error })?;
                    done = self
                        .commit(call, |agent, session| {
                            agent.stamp(session, &library_entries, &stamp, imported)
                        })
                        .await?;
                }
                ToolEffect::Borrow(id, stamp) => {
                    let borrowed = Imported::of(library::document(&*host, &id).await?);
                    done = self
                        .commit(call, |agent, session| {
                            agent.stamp(session, &library_entries, &stamp, borrowed)
                        })
                        .await?;
                }
                ToolEffect::Versions(asked) => {
                    if let Some(version) = done.versions(&*host, self.current.replica.id(), &asked).await? {
                        done = self
                            .commit(call, |agent, session| agent.restore(session, &asked, version))
                            .await?;
                    }
                }
                ToolEffect::Export { export, as_data } => match &call.path {
                    Some(path) => {
                        self.export(export, path, call.given.flag("overwrite")?, &mut done.fields)?
                    }
                    None => done.deliver(
                        &format::export(self.current.ui.document(), &export, false, &|_| ())?,
                        as_data,
                    )?,
                },
                ToolEffect::Open(id) => {
                    self.ensure_may_leave().await?;
                    self.open_stored(&id).await?;
                    done.arrive(&mut self.agent, &self.current.ui.session, call.tool, None);
                }
                ToolEffect::Create(document) => {
                    self.ensure_may_leave().await?;
                    match call.path.as_deref().and_then(|path| Some((path, kind_at(path)?))) {
                        Some((path, kind)) if op == "new" => self.create_at(document, path, kind).await?,
                        _ => self.open_new(document).await,
                    }
                    done.arrive(&mut self.agent, &self.current.ui.session, call.tool, None);
                }
                ToolEffect::View { region, frames } => {
                    let whole = Some(self.current.ui.document())
                        .filter(|document| !document.open && call.input["region"].is_null())
                        .map(|document| document.bounds);
                    call.picture = Some(self.show(whole.or(region), &frames, &marks, &mut done.fields)?);
                }
                ToolEffect::Play(_) => {}
            }
        }
        if looks {
            call.picture = Some(self.show_change(revision, &mut done.fields)?);
        }
        Ok(done.fields)
    }

    fn show(
        &self,
        region: Option<Rect>,
        frames: &[FrameId],
        marks: &PictureGuides,
        fields: &mut Fields,
    ) -> Result<Vec<u8>> {
        let canvas = self.current.ui.document().bounds;
        let region = region.map_or(Some(canvas), |region| region.intersect(canvas));
        let region =
            region.ok_or_else(|| error!(InvalidInput, "region: it lies outside the canvas, {canvas}."))?;
        fields.warn(
            (frames.len() > picture::MAX_FRAMES)
                .then(|| format!("The picture has only the first {} frames.", picture::MAX_FRAMES)),
        );
        let (bytes, zoom) = picture::render(
            self.current.ui.document(),
            &frames[..frames.len().min(picture::MAX_FRAMES)],
            region,
            marks,
        )?;
        fields.always("view", json!({"region": region, "zoom": (zoom * 100.0).round() / 100.0}));
        Ok(bytes)
    }

    fn show_change(&self, since: u64, fields: &mut Fields) -> Result<Vec<u8>> {
        let (session, document) = (&self.current.ui.session, self.current.ui.document());
        let patches = || session.editor.journal().known_after(since).map(|entry| &entry.patch);
        let changed: BTreeSet<FrameId> =
            patches().flat_map(|patch| &patch.cels).map(|change| change.place.frame).collect();
        let frames = Vec::from_iter(document.frame_ids().filter(|frame| {
            changed.contains(frame) || (changed.is_empty() && *frame == session.place.frame)
        }));
        let area = Rect::around(patches().filter_map(|patch| patch.tally().bounds))
            .or_else(|| document.stage(frames.iter().copied()));
        let is_large = document.bounds.width().max(document.bounds.height()) > SMALL_CANVAS;
        let region =
            area.filter(|_| is_large).and_then(|area| area.grown(CONTEXT).intersect(document.bounds));
        self.show(region, &frames, &PictureGuides::default(), fields)
    }

    async fn open(&mut self, call: &Call<'_>) -> Result<Fields> {
        ensure!(
            !(call.given.has("path") && call.given.has("link")),
            InvalidInput,
            "open takes one of name, path and link."
        );
        self.ensure_may_leave().await?;
        match (&call.path, call.given.text("link")?) {
            (Some(path), _) if self.current.path() == Some(path) => {}
            (Some(path), _) => self.open_path(path).await?,
            (None, link) => self.join(link.unwrap_or_default()).await?,
        }
        self.agent.arrive(&self.current.ui.session);
        Ok(studio::describe(self.current.ui.document()))
    }
}
