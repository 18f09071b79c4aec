//! What a call does with a path: opening and making files, and reading one to import.

use super::{Attempt, CallOutput, RunningCall, Target, WaitScope, picture};
use crate::agent::input::{Input, needed};
use crate::agent::studio;
use crate::document::{Document, MAX_SIDE, check_name, unused_name};
use crate::edit::Actor;
use crate::ensure;
use crate::error::Result;
use crate::format::paths::{self, kind_at};
use crate::geometry::{Rect, point};
use crate::replica::activity::ActivityEntry;
use crate::workspace::files::{self, OtherKinds, name_at, text_of};
use crate::workspace::{Files, Workspace};
use serde_json::{Value, json};

/// Goes before the help on files.
const FILES_HELP: &str = "Here, give path and no deliver. Then scale defaults to 1, and a sheet, a map or frames are files side by side, \
    with no ZIP. What follows holds but for that:\n";

/// Of a `wait`.
pub fn seconds_of(given: Input) -> Result<u64> {
    given.checked()?.allow_only("wait", &["seconds"])?;
    Ok(given.integer("seconds", 0..=50)?.unwrap_or(25) as u64)
}

impl Workspace {
    pub(super) async fn attempt_with_files(
        &self,
        files: &dyn Files,
        mut running: RunningCall<'_>,
    ) -> Result<Attempt> {
        let RunningCall { given, op, .. } = running;
        let target = running.target.clone();
        let mut input = running.value.clone();
        if given.knows("path") {
            running.path = given.text("path")?.map(|path| files::resolve(files, path)).transpose()?;
        }
        let (key, revision_before) = self.update(|state| {
            let (tools, document) = state.agent_in(state.key_of(&target));
            tools.reserved_characters =
                document.path().map_or(0, |path| json!({"file": path}).to_string().len());
            tools.attachment = None;
            (document.key, document.ui.session.revision())
        });
        let mut output = match op {
            // With a layer or frames, `link` links cels.
            "link" if !given.has("layer") && !given.has("frame") => {
                given.checked()?.allow_only("link without a layer or frame", &[])?;
                self.link(key).await?.into()
            }
            "wait" => return Ok(Attempt::Waits(WaitScope::Document(target), seconds_of(given)?)),
            "open" if given.has("path") || given.has("link") => {
                given.checked()?.allow_only("open with a path or link", &["path", "link"])?;
                self.open_path_or_link(files, &running).await?
            }
            "list" => self.list(files, &running, input).await?.into(),
            _ => {
                self.fill_in_path(files, &running, &mut input).await?;
                let looks = given.flag("look")?;
                let mut output = self.run(&running, &input).await?;
                if looks {
                    output.picture = Some(self.read(|state| {
                        picture::of_change(
                            &state.targeted(&target).ui.session,
                            revision_before,
                            &mut output.fields,
                        )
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
        match (op, &target) {
            ("duplicate", _) => _ = output.fields.set("path", running.path.as_deref().map(text_of)),
            ("open" | "new" | "info", Target::Active) => {
                _ = self.read(|state| output.fields.set("path", state.active.path()))
            }
            _ => {}
        }
        Ok(Attempt::Done(output))
    }

    /// Gives the pure tool what a path stands for.
    async fn fill_in_path(
        &self,
        files: &dyn Files,
        running: &RunningCall<'_>,
        input: &mut Value,
    ) -> Result<()> {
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
                files::ensure_exists(files, path).await?;
                let bytes = files::read(files, path).await?;
                self.update(|state| state.agent_in(state.key_of(&running.target)).0.attachment = Some(bytes));
            }
            (_, Some(path)) if matches!(running.op, "new" | "duplicate") => {
                ensure!(
                    kind_at(path).is_some(),
                    InvalidInput,
                    "{}: a document is kept in an .aseprite or a .png file.",
                    path.display()
                );
                ensure!(
                    running.op != "new" || !input["size"].is_null(),
                    InvalidInput,
                    "size: a file needs one, as [width, height]."
                );
                // Files in different folders can have one name, and it is the path that tells them apart.
                let wanted = input["name"].as_str().map_or_else(|| name_at(path, ""), String::from);
                let own = self.targeted_document(&running.target);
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
            (Some(path), _) => _ = self.activate(&self.load_file(files, path, OtherKinds::Copied).await?),
            (None, link) => self.join(link.unwrap_or_default()).await?,
        }
        Ok(self.arrival(before))
    }

    /// The result of a call that has opened the active document, where `before` was.
    fn arrival(&self, before: u64) -> CallOutput {
        self.update(|state| {
            let (agent, document) = state.agent_in(state.active.key);
            let session = &document.ui.session;
            agent.arrive(session);
            let revision = (document.key != before).then(|| session.revision());
            CallOutput { fields: studio::describe_opened(session.document()), revision, picture: None }
        })
    }

    /// `open` with a `file`.
    pub(super) async fn open_target(&self, target: &Target) -> Result<CallOutput> {
        let before = self.active_key();
        if let Target::File(handle, path) = target
            && handle.key != before
        {
            self.ensure_may_leave(Actor::Agent).await?;
            let way_back = self.activate(handle);
            self.update(|state| {
                let mut entry = ActivityEntry { way_back, ..Default::default() };
                entry.description.text = format!("Opened {path}");
                state.note(entry)
            });
        }
        Ok(self.arrival(before))
    }

    /// `new` with a `file`, which does not open it.
    pub(super) async fn make_file(&self, given: Input<'_>, file: &str) -> Result<()> {
        given.allow_only("new with a file", &["size", "name"])?;
        let size = needed(given.size("size", 1..=MAX_SIDE)?, "size", "[width, height]")?;
        self.look(|ui| ui.session.ensure_unpaused())?;
        let Some(files) = self.ports().files() else { return self.ask_to_create(file, size).await };
        let path = files::resolve(files, file)?;
        let name = given.text("name")?.map_or_else(|| name_at(&path, "Untitled"), String::from);
        check_name(&name).map_err(|error| error.within("name"))?;
        let blank = Document::new(&name, Rect::sized(point(0, 0), size[0], size[1]));
        let handle = self.create_file(files, &path, self.with_projects_palette(files, blank).await?).await?;
        self.build_saved(handle.key).await;
        Ok(())
    }
}
