//! A tool call in the program: the page's own tool, with paths, pictures and links around it.

use super::binding::can_hold_a_document;
use super::picture::{self, Marks};
use super::workshop::Workshop;
use super::{Job, tools};
use crate::agent::Fields;
use crate::agent::input::Input;
use crate::agent::studio::{self, Agent, Answer, Effect, MAX_RESULT, Shelved};
use crate::calling::{self, Done};
use crate::document::exchange::{Export, Imported, name_from_file};
use crate::document::{FrameId, MAX_SIDE, unused_name};
use crate::edit::Session;
use crate::error::Result;
use crate::geometry::Rect;
use crate::program::files::{self, at};
use crate::replica::{Card, Event, Host, library};
use crate::{ensure, error, format};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use tokio::sync::watch;
use xxhash_rust::xxh3::xxh3_128;

/// `look` shows all of a canvas up to this side, and of a larger one this much around the change.
const SMALL_CANVAS: i32 = 256;
const CONTEXT: i32 = 8;
const FILES_ROOM: usize = 3500;

struct Call<'a> {
    tool: &'a str,
    /// The page's fields.
    input: Value,
    /// The program's own.
    own: Input<'a>,
    path: Option<PathBuf>,
    picture: Option<Vec<u8>>,
}

impl Workshop {
    pub async fn answer(&mut self, Job { tool, input, mut reply }: Job, mut closed: watch::Receiver<bool>) {
        if reply.is_closed() {
            return;
        }
        if let Some(binding) = &mut self.binding {
            binding.try_again();
        }
        self.attend().await;
        let ((input, own), before) =
            (tools::divide(&tool, &input), (self.desk.session.opening, self.desk.session.revision()));
        let cancelled = async {
            tokio::select! {
                () = reply.closed() => {}
                _ = closed.wait_for(|is_closed| *is_closed) => {}
            }
        };
        let (mut fields, picture) = match self.attempt(&tool, input, &own, cancelled).await {
            Ok((fields, picture)) => (Ok(fields), picture),
            Err(error) => (Err(error), None),
        };
        if let Ok(fields) = &mut fields {
            let has_changed = before != (self.desk.session.opening, self.desk.session.revision());
            fields.warn(
                std::mem::take(&mut self.warnings).into_iter().chain(self.saving_warnings(has_changed)),
            );
        }
        // What a cancelled call would have told is kept for the next.
        if !reply.is_closed() {
            reply.send((self.agent.reply(&self.desk.session, fields).into(), picture)).ok();
        }
    }

    fn saving_warnings(&self, has_changed: bool) -> impl Iterator<Item = String> {
        let (binding, failure) = (self.binding.as_ref(), self.storage_failure());
        let safety = if failure.is_some() {
            ""
        } else {
            " The library has every step, and the next call tries again."
        };
        let of_file = binding
            .and_then(|binding| binding.trouble.as_ref())
            .map(|cause| format!("Not saved to {cause}{safety}"));
        let of_room = self
            .connection
            .as_ref()
            .and_then(|state| state.as_ref().err())
            .filter(|_| has_changed)
            .map(|trouble| format!("Others do not have this yet. {}", trouble.words()));
        let shortfall =
            binding.filter(|_| has_changed).and_then(|binding| binding.shortfall(self.desk.document()));
        [of_file, failure.map(|cause| format!("Not in the library. {cause}")), of_room, shortfall]
            .into_iter()
            .flatten()
    }

    async fn attempt(
        &mut self,
        tool: &str,
        input: Value,
        own: &Value,
        cancelled: impl Future<Output = ()>,
    ) -> Result<(Fields, Option<Vec<u8>>)> {
        let own = Input::new(own, tools::addition_to(tool), &[])?;
        let path = own.text("path")?.map(|path| self.root.resolve(path)).transpose()?;
        let mut call = Call { tool, input, own, path, picture: None };
        let op = call.input["op"].as_str().filter(|_| tool == "document").unwrap_or_default().to_owned();
        let takes: &[&str] = match op.as_str() {
            "open" => &["path", "link"],
            "new" => &["path"],
            "wait" => &["seconds"],
            _ => &[],
        };
        let stray = ["path", "link", "seconds"]
            .into_iter()
            .find(|name| tool == "document" && own.has(name) && !takes.contains(name));
        ensure!(stray.is_none(), InvalidInput, "{}: this op does not take it.", stray.unwrap_or_default());
        // With a layer or frames, `link` is the page's op that links cels.
        let invites = op == "link" && call.input["layer"].is_null() && call.input["frame"].is_null();
        let is_own_op = invites || op == "wait" || (op == "open" && (own.has("path") || own.has("link")));
        let other = call
            .input
            .as_object()
            .into_iter()
            .flatten()
            .find(|(name, value)| is_own_op && *name != "op" && !value.is_null());
        ensure!(
            other.is_none(),
            InvalidInput,
            "{}: {op} does not take it here.",
            other.map_or("", |(name, _)| name)
        );
        let mut fields = match op.as_str() {
            "link" if invites => self.link().await?,
            "wait" => self.wait(own.integer("seconds", 0..=50)?.unwrap_or(25), cancelled).await,
            "open" if is_own_op => self.open(&call).await?,
            _ => self.run(&mut call, &op).await?,
        };
        if matches!(op.as_str(), "open" | "new" | "info") {
            fields.set("path", self.binding.as_ref().map(|binding| &binding.path));
        }
        if let Some(Value::String(help)) = fields.0.get_mut("help").filter(|_| call.input["topic"] == "files")
        {
            help.insert_str(0, tools::FILES_HELP);
        }
        Ok((fields, call.picture))
    }

    async fn shelved(&self, tool: &str, input: &Value) -> Result<Vec<Shelved>> {
        if !studio::needs(tool, input).library {
            return Ok(Vec::new());
        }
        let mut entries = library::list(&*self.library).await?;
        entries.sort_by_key(|entry| entry.id != self.replica.id());
        if !self.replica.is_stored() {
            let card = Some(Card::plain(self.desk.document(), 0));
            entries.insert(
                0,
                library::Listed { id: self.replica.id().into(), card, sharing: Default::default() },
            );
        }
        library::tell_apart(&mut entries);
        Ok(entries
            .into_iter()
            .skip(1)
            .filter_map(|entry| {
                entry.card.map(|card| Shelved { id: entry.id, name: card.name, size: card.size })
            })
            .collect())
    }

    /// Gives the page's tool what a path stands for.
    fn prepare(&self, call: &mut Call, op: &str, shelved: &[Shelved]) -> Result<()> {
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
                input["dataUrl"] =
                    format!("data:;base64,{}", BASE64_STANDARD.encode(self.root.read(path)?)).into();
            }
            _ if op == "new" => {
                ensure!(
                    can_hold_a_document(path),
                    InvalidInput,
                    "{}: a document is kept in an .aseprite or a .png file.",
                    path.display()
                );
                ensure!(
                    !input["size"].is_null(),
                    InvalidInput,
                    "size: a file needs one, as [width, height]."
                );
                // The library has the documents of every folder, and it is the path that tells them apart.
                let wanted = input["name"].as_str().map_or_else(
                    || name_from_file(&path.file_name().unwrap_or_default().to_string_lossy(), ""),
                    String::from,
                );
                let is_taken = |name: &str| {
                    name == self.desk.document().name || shelved.iter().any(|other| other.name == name)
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
    ) -> Result<Done> {
        let kind = calling::kind_of(call.tool, &call.input);
        let done =
            calling::run(&mut self.desk, self.library.now(), kind, |session| tool(&mut self.agent, session))?;
        if done.revision.is_some() {
            self.tell(Event::Edited).await;
            self.follow_file().await;
            self.follow_room(true);
        }
        Ok(done)
    }

    async fn run(&mut self, call: &mut Call<'_>, op: &str) -> Result<Fields> {
        let (shelved, host, revision) =
            (self.shelved(call.tool, &call.input).await?, self.library.clone(), self.desk.session.revision());
        self.prepare(call, op, &shelved)?;
        let (looks, marks) = (
            call.own.flag("look")?,
            Marks {
                grid: call.own.integer("grid", 1..=MAX_SIDE.into())?.map(|grid| grid as i32),
                is_tiled: call.own.flag("tiled")?,
            },
        );
        let mut seen = None;
        let tool = |agent: &mut Agent, session: &mut Session| {
            let mut answer = agent.call(session, &shelved, call.tool, &call.input)?;
            seen = answer.effect.take_if(|effect| matches!(effect, Effect::View { .. }));
            Ok(answer)
        };
        let (mut done, source) =
            (self.commit(call, tool).await?, call.path.clone().unwrap_or("dataUrl".into()));
        while let Some(effect) = done.effect.take().or(seen.take()) {
            match effect {
                Effect::Import { bytes, options, stamp } => {
                    let decoded = calling::palette_file(&bytes, &stamp)
                        .transpose()
                        .unwrap_or_else(|| files::decode(&bytes, &options));
                    let imported = decoded
                        .map_err(|error| if call.path.is_some() { at(&source)(error) } else { error })?;
                    done = self
                        .commit(call, |agent, session| agent.stamp(session, &shelved, &stamp, imported))
                        .await?;
                }
                Effect::Borrow(id, stamp) => {
                    let borrowed = Imported::of(library::document(&*host, &id).await?);
                    done = self
                        .commit(call, |agent, session| agent.stamp(session, &shelved, &stamp, borrowed))
                        .await?;
                }
                Effect::Versions(asked) => {
                    if let Some(version) = done.versions(&*host, self.replica.id(), &asked).await? {
                        done = self
                            .commit(call, |agent, session| agent.restore(session, &asked, version))
                            .await?;
                    }
                }
                Effect::Export { export, as_data } => match &call.path {
                    Some(path) => self.export(export, path, call.own.flag("overwrite")?, &mut done.fields)?,
                    None => done
                        .deliver(&format::export(self.desk.document(), &export, false, &|_| ())?, as_data)?,
                },
                Effect::Open(id) => {
                    self.ensure_may_leave().await?;
                    self.switch_to(library::open(&*host, &id, self.seat).await?).await;
                    self.bind_again().await;
                    done.arrive(&mut self.agent, &self.desk.session, call.tool, None);
                }
                Effect::Create(document) => {
                    self.ensure_may_leave().await?;
                    match call.path.as_ref().filter(|_| op == "new") {
                        Some(path) => self.create_at(document, path).await?,
                        None => self.switch_to(library::begin(&*host, document, self.seat)).await,
                    }
                    done.arrive(&mut self.agent, &self.desk.session, call.tool, None);
                }
                Effect::View { region, frames } => {
                    let whole = Some(self.desk.document())
                        .filter(|document| !document.open && call.input["region"].is_null())
                        .map(|document| document.bounds);
                    call.picture = Some(self.show(whole.or(region), &frames, &marks, &mut done.fields)?);
                }
                Effect::Play(_) => {}
            }
        }
        if looks {
            call.picture = Some(self.show_change(revision, &mut done.fields)?);
        }
        if op == "list" {
            let (wanted, room) = (
                call.input["name"].as_str().unwrap_or_default().to_lowercase(),
                MAX_RESULT.saturating_sub(done.fields.size() + 700),
            );
            let found = self.root.find_art().into_iter().filter(|path| path.to_lowercase().contains(&wanted));
            done.fields.list("files", found.map(Value::from), room.min(FILES_ROOM));
        }
        Ok(done.fields)
    }

    fn show(
        &self,
        region: Option<Rect>,
        frames: &[FrameId],
        marks: &Marks,
        fields: &mut Fields,
    ) -> Result<Vec<u8>> {
        let canvas = self.desk.document().bounds;
        let region = region.map_or(Some(canvas), |region| region.intersect(canvas));
        let region =
            region.ok_or_else(|| error!(InvalidInput, "region: it lies outside the canvas, {canvas}."))?;
        fields.warn(
            (frames.len() > picture::MAX_FRAMES)
                .then(|| format!("The picture has only the first {} frames.", picture::MAX_FRAMES)),
        );
        let (bytes, zoom) = picture::render(
            self.desk.document(),
            &frames[..frames.len().min(picture::MAX_FRAMES)],
            region,
            marks,
        )?;
        fields.always("view", json!({"region": region, "zoom": (zoom * 100.0).round() / 100.0}));
        Ok(bytes)
    }

    fn show_change(&self, since: u64, fields: &mut Fields) -> Result<Vec<u8>> {
        let (session, document) = (&self.desk.session, self.desk.document());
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
        self.show(region, &frames, &Marks::default(), fields)
    }

    /// All of its files are checked before any is written.
    fn export(&self, export: Export, path: &Path, overwrites: bool, fields: &mut Fields) -> Result<()> {
        let (outputs, size, warnings) = files::encode(self.desk.document(), export, path)?;
        let (key, _lock) =
            (|path: &Path| format!("export {}", self.root.path.join(path).display()), self.root.lock(path));
        let stamps = Vec::from_iter(outputs.iter().map(|(path, _)| self.root.stamp(path)));
        for (path, _) in outputs.iter().filter(|_| !overwrites) {
            let is_free = self
                .root
                .read_if_there(path)?
                .is_none_or(|old| self.library.fact(&key(path)) == Some(xxh3_128(&old)));
            ensure!(
                is_free,
                Conflict,
                "{}: the file exists, and is not an export of this program's. Give overwrite:true to replace it.",
                path.display()
            );
        }
        for ((path, bytes), stamp) in outputs.iter().zip(stamps) {
            self.root.write(path, bytes, stamp)?;
            self.library.note(&key(path), &xxh3_128(bytes));
        }
        let paths = || outputs.iter().map(|(path, _)| Value::from(path.display().to_string()));
        fields
            .always("size", size)
            .always("file", paths().next())
            .list("beside", paths().skip(1), 600)
            .warn(warnings);
        Ok(())
    }

    async fn open(&mut self, call: &Call<'_>) -> Result<Fields> {
        ensure!(
            !(call.own.has("path") && call.own.has("link")),
            InvalidInput,
            "open takes one of name, path and link."
        );
        self.ensure_may_leave().await?;
        match (&call.path, call.own.text("link")?) {
            (Some(path), _) if self.binding.as_ref().is_some_and(|binding| binding.path == *path) => {}
            (Some(path), _) => self.open_path(path).await?,
            (None, link) => self.join(link.unwrap_or_default()).await?,
        }
        self.agent.arrive(&self.desk.session);
        Ok(studio::describe(self.desk.document()))
    }
}
