//! The second half of a tool call: what the pure tool could not do, because it needs storage, a codec or a file.

use super::{CallOutput, RunningCall, Target};
use crate::agent::Capability;
use crate::agent::studio::{self, ToolEffect};
use crate::calling::{self, ToolOutcome};
use crate::document::Document;
use crate::document::exchange::{Export, Imported};
use crate::edit::Actor;
use crate::error::Result;
use crate::format::paths::at;
use crate::replica::{Replica, library};
use crate::workspace::bookmarks::WayBack;
use crate::workspace::{Download, Effect, Workspace};
use futures::FutureExt;

impl Workspace {
    pub(super) async fn carry_out(
        &self,
        running: &RunningCall<'_>,
        mut outcome: ToolOutcome,
    ) -> Result<CallOutput> {
        let RunningCall { target, library, path, .. } = running;
        let mut download = None;
        let mut picture = None;
        while let Some(effect) = outcome.effect.take() {
            match effect {
                ToolEffect::Import { bytes, options, stamp } => {
                    let decoded = match calling::palette_file(&bytes, &stamp).transpose() {
                        Some(palette) => palette,
                        None => self.ports().codecs.import(&bytes, options, &|_| ()).await,
                    };
                    let imported = match path {
                        Some(path) => decoded.map_err(at(path))?,
                        None => decoded?,
                    };
                    outcome = self
                        .commit(running, |agent, session| agent.stamp(session, library, &stamp, imported))
                        .await?;
                }
                ToolEffect::Borrow(id, stamp) => {
                    let source = Imported::of(self.load_document(&id).await?);
                    outcome = self
                        .commit(running, |agent, session| agent.stamp(session, library, &stamp, source))
                        .await?;
                }
                ToolEffect::Versions(asked) => {
                    let key = self.read(|state| state.key_of(target));
                    self.until_document(key, Replica::is_settled).await;
                    let (host, id) = self.storage_of(key);
                    if let Some(version) = outcome.versions(&*host, &id, &asked).await? {
                        outcome = self
                            .commit(running, |agent, session| agent.restore(session, &asked, version))
                            .await?;
                    }
                }
                ToolEffect::Diff(call) => {
                    picture = self.diff_for_call(target, &call, &mut outcome.fields).boxed_local().await?
                }
                ToolEffect::Check(cursor) => outcome
                    .fields
                    .0
                    .extend(self.check_for_call(target, cursor.as_deref()).boxed_local().await?.0),
                ToolEffect::Export { export, as_data } => match self.ports().files().zip(path.as_deref()) {
                    Some((files, path)) => {
                        self.export_to(files, running, path, export, &mut outcome.fields)
                            .boxed_local()
                            .await?
                    }
                    None => download = self.deliver(running, export, as_data, &mut outcome).await?,
                },
                ToolEffect::Open(id) => {
                    let way_back = self.open(&id, Actor::Agent).await?;
                    self.arrive(running, &mut outcome, way_back);
                }
                ToolEffect::Create(document) => {
                    self.create_for_call(running, document, &mut outcome).boxed_local().await?
                }
                // With a screen, the tool has moved the view or the preview itself.
                ToolEffect::View { region, frames }
                    if self.ports().capabilities.contains(&Capability::Pictures) =>
                {
                    let document = self.targeted_document(target);
                    picture = Some(super::picture::of_view(
                        &document,
                        running.given,
                        region,
                        &frames,
                        &mut outcome.fields,
                    )?);
                }
                ToolEffect::View { .. } | ToolEffect::Play(_) => {}
            }
        }
        if let Some(entry) = outcome.note {
            self.update(|state| {
                let note = Some(state.note_call(target, entry));
                if let Some(download) = download {
                    state.emit(Effect::Download(Download { note, ..download }));
                }
            });
        }
        Ok(CallOutput { fields: outcome.fields, revision: outcome.revision, picture })
    }

    pub(super) fn targeted_document(&self, target: &Target) -> Document {
        self.read(|state| state.targeted(target).ui.document().clone())
    }

    /// A call has made a document, for a file if it gave a path for that. The document opens, unless the call named
    /// a `file`: such a call never changes which one is open.
    async fn create_for_call(
        &self,
        running: &RunningCall<'_>,
        document: Document,
        outcome: &mut ToolOutcome,
    ) -> Result<()> {
        let opens = matches!(running.target, Target::Active);
        let path = running.path.as_deref().filter(|_| matches!(running.op, "new" | "duplicate"));
        match (self.ports().files().zip(path), opens) {
            (Some((files, path)), true) => {
                self.ensure_may_leave(Actor::Agent).await?;
                let document = if running.op == "new" {
                    self.with_projects_palette(files, document).await?
                } else {
                    document
                };
                let way_back = self.activate(&self.create_file(files, path, document).await?);
                self.arrive(running, outcome, way_back);
            }
            (Some((files, path)), false) => {
                outcome.fields = studio::describe_opened(&document);
                let handle = self.create_file(files, path, document).await?;
                self.build_saved(handle.key).await;
            }
            (None, true) => {
                let way_back = self.create(document, Actor::Agent).await?;
                self.arrive(running, outcome, way_back);
            }
            (None, false) => {
                let host = &*self.ports().host;
                let stored = library::store_new(host, document, &library::list(host).await?).await?;
                outcome.fields.always("name", stored.name());
                outcome.fields.warn([
                    "The new document is in the library, and in no file. document open takes its name."
                        .into(),
                ]);
            }
        }
        Ok(())
    }

    /// An export with no path goes into the result, or to the person.
    async fn deliver(
        &self,
        running: &RunningCall<'_>,
        export: Export,
        as_data: bool,
        outcome: &mut ToolOutcome,
    ) -> Result<Option<Download>> {
        let codecs = &self.ports().codecs;
        let document = self.targeted_document(&running.target);
        let (file, content) = if as_data {
            (codecs.export(&document, export, false).await?, None)
        } else {
            let (file, content) = codecs.export_for_download(&document, export, &|_| ()).await?;
            (file, Some(content))
        };
        running.call.live_input()?;
        outcome.deliver(&file, as_data)?;
        Ok(content.map(|content| Download {
            name: file.name,
            media_type: file.media_type,
            content,
            warnings: Vec::new(),
            note: None,
        }))
    }

    /// The call has opened the document that is now active.
    fn arrive(&self, running: &RunningCall, outcome: &mut ToolOutcome, way_back: WayBack) {
        self.update(|state| {
            state.bookmarks.way_back.clone_from(&way_back);
            state.remember_place();
            state.emit(Effect::ShowCall { area: None, follows: false });
            let (agent, document) = state.agent_in(state.active.key);
            outcome.arrive(agent, &document.ui.session, &running.call.tool, way_back);
        });
    }
}
