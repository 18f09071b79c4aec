//! The second half of a tool call: what the pure tool could not do, because it needs storage, a codec or a file.

use super::{CallOutput, RunningCall};
use crate::agent::studio::ToolEffect;
use crate::calling::{self, ToolOutcome};
use crate::document::exchange::{Export, Imported};
use crate::edit::Actor;
use crate::error::Result;
use crate::format::paths::{at, kind_at};
use crate::workspace::bookmarks::WayBack;
use crate::workspace::{Download, Effect, Workspace};
use futures::FutureExt;

impl Workspace {
    pub(super) async fn carry_out(
        &self,
        running: &RunningCall<'_>,
        mut outcome: ToolOutcome,
    ) -> Result<CallOutput> {
        let RunningCall { call, library, path, .. } = running;
        // Not a value, which would have to outlive the waits below and so keep the codecs in the page. See `Ports::files`.
        let file = || self.ports().files().zip(path.as_deref());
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
                        .commit(call, |agent, session| agent.stamp(session, library, &stamp, imported))
                        .await?;
                }
                ToolEffect::Borrow(id, stamp) => {
                    let source = Imported::of(self.load_document(&id).await?);
                    outcome = self
                        .commit(call, |agent, session| agent.stamp(session, library, &stamp, source))
                        .await?;
                }
                ToolEffect::Versions(asked) => {
                    let id = self.read(|state| state.document_id().to_owned());
                    self.until_saved().await;
                    if let Some(version) = outcome.versions(&*self.ports().host, &id, &asked).await? {
                        outcome = self
                            .commit(call, |agent, session| agent.restore(session, &asked, version))
                            .await?;
                    }
                }
                ToolEffect::Export { export, as_data } => match file() {
                    Some((files, path)) => self.export_to(
                        files,
                        path,
                        export,
                        running.given.flag("overwrite")?,
                        &mut outcome.fields,
                    )?,
                    None => download = self.deliver(running, export, as_data, &mut outcome).await?,
                },
                ToolEffect::Open(id) => {
                    let way_back = self.open(&id, Actor::Agent).await?;
                    self.arrive(running, &mut outcome, way_back);
                }
                ToolEffect::Create(document) => {
                    let way_back = match file().zip(path.as_deref().and_then(kind_at)) {
                        Some(((files, path), kind)) if running.op == "new" => {
                            self.create_at(files, path, kind, document).boxed_local().await?
                        }
                        _ => self.create(document, Actor::Agent).await?,
                    };
                    self.arrive(running, &mut outcome, way_back);
                }
                // With a screen, the tool has moved the view or the preview itself.
                ToolEffect::View { region, frames } if self.ports().files().is_some() => {
                    picture = Some(self.look(|ui| {
                        super::picture::of_view(
                            ui.document(),
                            running.given,
                            region,
                            &frames,
                            &mut outcome.fields,
                        )
                    })?);
                }
                ToolEffect::View { .. } | ToolEffect::Play(_) => {}
            }
        }
        if let Some(entry) = outcome.note {
            self.update(|state| {
                let note = Some(state.note(entry));
                if let Some(download) = download {
                    state.emit(Effect::Download(Download { note, ..download }));
                }
            });
        }
        Ok(CallOutput { fields: outcome.fields, revision: outcome.revision, picture })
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
        let (file, content) = if as_data {
            (codecs.export(&self.document(), export).await?, None)
        } else {
            let (file, content) = codecs.export_for_download(&self.document(), export, &|_| ()).await?;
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
            outcome.arrive(&mut state.agent.tools, &state.active.ui.session, &running.call.tool, way_back);
        });
    }
}
