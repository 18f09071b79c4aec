//! What a call does with a `path`: listing, opening and making files, and reading one to import.

use super::{Attempt, CallOutput, RunningCall, picture};
use crate::agent::Fields;
use crate::agent::studio::{self, MAX_RESULT};
use crate::bound_file::FileRecord;
use crate::document::exchange::name_from_file;
use crate::document::{Document, unused_name};
use crate::edit::Actor;
use crate::error::{Code, Result};
use crate::format::paths::{self, at, kind_at};
use crate::format::{self, FileKind, in_place};
use crate::replica::{HeadUpdate, library, update_head};
use crate::workspace::bookmarks::WayBack;
use crate::workspace::{Files, Workspace};
use crate::{ensure, error};
use serde_json::{Value, json};
use std::path::Path;

const FILES_ROOM: usize = 3500;
/// Starts the cursor of a page of `files`. The path of the page's first follows.
const FILE_CURSOR: &str = "file:";
/// Goes before the help on files.
const FILES_HELP: &str = "Here, give path and no deliver. Then scale defaults to 1, and a sheet, a map or frames are files side by side, \
    with no ZIP. What follows holds but for that:\n";

fn read(files: &dyn Files, path: &Path) -> Result<Vec<u8>> {
    files.read(path)?.ok_or_else(|| {
        error!(NotFound, "{}: there is no such file. document list finds the art.", path.display())
    })
}

fn name_at(path: &Path, otherwise: &str) -> String {
    name_from_file(&path.file_name().unwrap_or_default().to_string_lossy(), otherwise)
}

impl Workspace {
    pub(super) async fn attempt_with_files(
        &self,
        files: &dyn Files,
        mut running: RunningCall<'_>,
    ) -> Result<Attempt> {
        let RunningCall { given, op, .. } = running;
        let mut input = running.call.live_input()?.clone();
        if given.knows("path") {
            running.path = given.text("path")?.map(|path| files.resolve(path)).transpose()?;
        }
        let revision_before = self.update(|state| {
            let tools = &mut state.agent.tools;
            tools.reserved_characters =
                state.active.path().map_or(0, |path| json!({"file": path}).to_string().len());
            tools.attachment = None;
            state.ui().session.revision()
        });
        let mut output = match op {
            // With a layer or frames, `link` links cels.
            "link" if !given.has("layer") && !given.has("frame") => {
                given.checked()?.allow_only("link without a layer or frame", &[])?;
                self.link().await?.into()
            }
            "wait" => {
                given.checked()?.allow_only("wait", &["seconds"])?;
                return Ok(Attempt::Waits(given.integer("seconds", 0..=50)?.unwrap_or(25) as u64));
            }
            "open" if given.has("path") || given.has("link") => {
                given.checked()?.allow_only("open with a path or link", &["path", "link"])?;
                self.open_path_or_link(files, &running).await?
            }
            "list" => self.list(files, &running, input).await?.into(),
            _ => {
                self.fill_in_path(files, &running, &mut input)?;
                let looks = given.flag("look")?;
                let mut output = self.run(&running, &input).await?;
                if looks {
                    output.picture =
                        Some(self.look(|ui| {
                            picture::of_change(&ui.session, revision_before, &mut output.fields)
                        })?);
                }
                if let (Some(Value::String(help)), true) =
                    (output.fields.0.get_mut("help"), input["topic"] == "files")
                {
                    help.insert_str(0, FILES_HELP);
                }
                output
            }
        };
        if matches!(op, "open" | "new" | "info") {
            self.read(|state| output.fields.set("path", state.active.path()));
        }
        Ok(Attempt::Done(output))
    }

    /// The documents, and once they have all been listed, the files. One cursor goes through both.
    async fn list(&self, files: &dyn Files, running: &RunningCall<'_>, mut input: Value) -> Result<Fields> {
        let first_file = running.given.text("cursor")?.and_then(|cursor| cursor.strip_prefix(FILE_CURSOR));
        if first_file.is_some() {
            input["cursor"] = Value::Null;
        }
        let documents = self.run(running, &input).await?.fields;
        let mut fields = if first_file.is_some() { Fields::default() } else { documents };
        fields
            .always("root", files.root().to_string_lossy())
            .warn(files.ensure_reachable().err().map(|error| error.message));
        let wanted = running.given.text("name")?.unwrap_or_default().to_lowercase();
        let found =
            Vec::from_iter(files.find_art().into_iter().filter(|path| path.to_lowercase().contains(&wanted)));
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

    /// Gives the pure tool what a path stands for.
    fn fill_in_path(&self, files: &dyn Files, running: &RunningCall, input: &mut Value) -> Result<()> {
        match (running.call.tool.as_str(), &running.path) {
            ("export_pixel_art", None) => {
                ensure!(
                    input["deliver"] == "data",
                    InvalidInput,
                    "path: give the file to write, such as \"art/hero.png\"."
                );
            }
            ("export_pixel_art", Some(path)) => {
                ensure!(input["deliver"] != "data", InvalidInput, "deliver: leave it out to write at path.");
                input["deliver"] = Value::Null;
                input["format"] = paths::format_for(path, input["format"].as_str())?.name().into();
                if input["scale"].is_null() {
                    input["scale"] = 1.into();
                }
            }
            ("import_image", Some(path)) => {
                ensure!(
                    input["dataUrl"].is_null() && input["document"].is_null(),
                    InvalidInput,
                    "path: it takes the place of dataUrl and document."
                );
                let bytes = read(files, path)?;
                self.update(|state| state.agent.tools.attachment = Some(bytes));
            }
            (_, Some(path)) if running.op == "new" => {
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
                let wanted = input["name"].as_str().map_or_else(|| name_at(path, ""), String::from);
                let own = self.document();
                let is_taken =
                    |name: &str| name == own.name || running.library.iter().any(|other| other.name == name);
                input["name"] = unused_name(&wanted, is_taken).into();
            }
            _ => {}
        }
        Ok(())
    }

    async fn open_path_or_link(&self, files: &dyn Files, running: &RunningCall<'_>) -> Result<CallOutput> {
        ensure!(
            !(running.given.has("path") && running.given.has("link")),
            InvalidInput,
            "open takes one of name, path and link."
        );
        self.ensure_may_leave(Actor::Agent).await?;
        let before = self.active_key();
        match (&running.path, running.given.text("link")?) {
            (Some(path), _) if self.read(|state| state.active.path() == Some(path)) => {}
            (Some(path), _) => self.open_path(files, path).await?,
            (None, link) => self.join(link.unwrap_or_default()).await?,
        }
        Ok(self.update(|state| {
            let session = &state.active.ui.session;
            state.agent.tools.arrive(session);
            let revision = (state.active.key != before).then(|| session.revision());
            CallOutput { fields: studio::describe(session.document()), revision, picture: None }
        }))
    }

    /// The file is written before the document opens, so that a refusal changes nothing.
    pub(super) async fn create_at(
        &self,
        files: &dyn Files,
        path: &Path,
        kind: FileKind,
        document: Document,
    ) -> Result<WayBack> {
        self.ensure_may_leave(Actor::Agent).await?;
        let _lock = files.lock(path);
        ensure!(
            files.read(path)?.is_none(),
            InvalidInput,
            "{}: the file exists. Open it, or choose another path.",
            path.display()
        );
        let bytes = in_place::new_file(&document, kind).map_err(at(path))?;
        files.write(path, &bytes, None)?;
        let way_back = self.switch_to(library::begin(&*self.ports().host, document, self.client_id()));
        self.until_saved().await;
        self.bind(files, path, kind, self.read(|state| FileRecord::first(state.document_id(), &bytes))).await;
        Ok(way_back)
    }

    /// Opens the document that the library has for the file, or else a new one.
    async fn open_path(&self, files: &dyn Files, path: &Path) -> Result<()> {
        let _lock = files.lock(path);
        let bytes = read(files, path)?;
        let imported =
            self.ports().codecs.import(&bytes, Default::default(), &|_| ()).await.map_err(at(path))?;
        let kind = kind_at(path).filter(|kind| format::recognise(&bytes) == Ok(*kind));
        let mut warnings = imported.report.notices;
        if !imported.report.losses.is_empty() && kind.is_some() {
            warnings.push(format!(
                "Saving would lose that, so {} takes no steps. Export a copy to work on.",
                path.display()
            ));
        }
        let is_known = match (self.file_record(files, path)?, kind) {
            (Some(record), Some(_)) => {
                self.remember_path(files, &record.document, path);
                match self.open(&record.document, Actor::Agent).await {
                    Ok(_) => true,
                    // The document was deleted, or never reached the library.
                    Err(error) if error.code == Code::NotFound => false,
                    Err(error) if error.code == Code::UnsupportedFile => {
                        warnings.push(format!("Its history starts anew. {}", error.message));
                        false
                    }
                    Err(error) => return Err(error),
                }
            }
            _ => false,
        };
        if !is_known {
            let id = self.store_original(imported.document, path).await?;
            self.switch_to(library::open(&*self.ports().host, &id, self.client_id()).await?);
            match kind {
                Some(kind) => self.bind(files, path, kind, FileRecord::first(&id, &bytes)).await,
                None => warnings.push(format!(
                    "{} is left as it is: only .aseprite and .png files are saved back. Export to keep changes in a file.",
                    path.display()
                )),
            }
        }
        self.update(|state| state.agent.warnings.splice(..0, warnings).for_each(drop));
        Ok(())
    }

    /// Stores a file's document for the first time, and returns its id.
    async fn store_original(&self, mut document: Document, path: &Path) -> Result<String> {
        let host = &*self.ports().host;
        document.rename(&name_at(path, &document.name));
        let id = library::store_new(host, document.clone(), &library::list(host).await?).await?.id;
        let original =
            HeadUpdate::AddVersion { name: "The original file".into(), document, is_automatic: false };
        update_head(host, &id, &original).await?;
        Ok(id)
    }
}
