//! Keeps the library the same on the person's devices, and takes in the links that they open.

use super::documents::Documents;
use super::library::Library;
use super::relay::Relay;
use super::ui::DeskStore;
use crate::platform::browser::{
    self, Channel, StorageScope, after, drop_fragment, recall, remember, spawn, window,
};
use crate::platform::database::NAME;
use crate::platform::network::site_address;
use crate::store::{Private, keep, put};
use futures::FutureExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::future::RemoteHandle;
use leptos::prelude::*;
use pixel_duet_core::edit::{Actor, Dialog};
use pixel_duet_core::error;
use pixel_duet_core::error::{Result, quoted};
use pixel_duet_core::replica::Link;
use pixel_duet_core::sharing::library_sync::{self, LibrarySyncEvent};
use pixel_duet_core::sharing::links::{self, Destination};
use pixel_duet_core::sharing::{Invitation, SyncError, membership, revocations};
use pixel_duet_protocol::Refusal;
use std::collections::BTreeSet;
use std::rc::Rc;

const KEY: &str = "pixel-duet:library:v1";
/// Changed documents are gathered for this long. The open one's strokes travel at once, by its sync client.
const GATHER_MS: i32 = 1000;

#[derive(Default)]
struct State {
    commands: Option<UnboundedSender<String>>,
    /// Dropping it ends the work wherever that is.
    running: Option<RemoteHandle<()>>,
    changed: BTreeSet<String>,
    /// For the task that keeps stopped rooms stopped, which runs with sync off too.
    revoking: Option<UnboundedSender<()>>,
}

pub struct Syncing {
    ui: &'static DeskStore,
    documents: &'static Documents,
    library: &'static Library,
    relay: &'static Relay,
    state: Private<State>,
    /// The library's, while sync is on.
    pub key: RwSignal<Option<Link>>,
    /// That of a device link which the person has opened, and not yet agreed to.
    pub offered: RwSignal<Option<Link>>,
    pub report: RwSignal<LibrarySyncEvent>,
    pub is_asking: RwSignal<bool>,
    pub refusal: RwSignal<Option<String>>,
    /// Why the link in the address bar did not open.
    pub link_failure: RwSignal<Option<String>>,
}

impl Syncing {
    pub(super) fn new(
        ui: &'static DeskStore,
        documents: &'static Documents,
        library: &'static Library,
        relay: &'static Relay,
    ) -> &'static Self {
        let (key, offered, is_asking, refusal, link_failure) = Default::default();
        let (state, report) = (Private::new(State::default()), RwSignal::new(LibrarySyncEvent::Working));
        let store = keep(Self {
            ui,
            documents,
            library,
            relay,
            state,
            key,
            offered,
            report,
            is_asking,
            refusal,
            link_failure,
        });
        browser::watch_setting(KEY, || store.start());
        relay.changed.listen(|()| {
            store.start();
            store.look_at_revocations();
        });
        Channel::open(NAME).listen(move |id| match id {
            Some(id) if id == revocations::ID => store.look_at_revocations(),
            Some(id) => store.gather(id),
            None => {}
        });
        browser::listen(&window(), "hashchange", |_: web_sys::Event| store.open_link());
        store.start();
        store.open_link();
        spawn(store.tidy_up());
        store
    }

    async fn tidy_up(&'static self) {
        self.look_at_revocations();
        if self.key.get_untracked().is_none() {
            links::empty_bin(&*self.documents.host()).await.ok();
        }
    }

    fn look_at_revocations(&'static self) {
        let state = &mut *self.state.borrow();
        match (&state.revoking, self.relay.unnamed_device()) {
            (Some(commands), _) => commands.unbounded_send(()).unwrap_or(()),
            (None, Ok(device)) => {
                let (sender, commands) = unbounded();
                state.revoking = Some(sender);
                spawn(async move { revocations::run(&device, commands).await });
            }
            (None, Err(_)) => {}
        }
    }

    /// Or stops, as the stored key says.
    fn start(&'static self) {
        let key: Option<Link> = recall(StorageScope::Site, KEY).flatten().filter(|_| self.relay.exists());
        put(self.key, key);
        put(self.report, LibrarySyncEvent::Working);
        let running = key.and_then(|key| {
            let (device, (sender, commands)) = (self.relay.device().ok()?, unbounded());
            let (work, handle) = async move {
                library_sync::run(&device, key, commands, Rc::new(|report| self.hear(report))).await
            }
            .remote_handle();
            spawn(work);
            Some((sender, handle))
        });
        let state = &mut *self.state.borrow();
        (state.commands, state.running) = running.unzip();
    }

    fn gather(&'static self, id: String) {
        let state = &mut *self.state.borrow();
        if state.commands.is_some() && state.changed.insert(id) && state.changed.len() == 1 {
            after(GATHER_MS, || {
                let state = &mut *self.state.borrow();
                for id in std::mem::take(&mut state.changed) {
                    if let Some(commands) = &state.commands {
                        commands.unbounded_send(id).ok();
                    }
                }
            });
        }
    }

    fn hear(&'static self, report: LibrarySyncEvent) {
        match report {
            LibrarySyncEvent::Tell(words) => self.ui.notices.warn(words),
            LibrarySyncEvent::Changed
                if self.ui.input_owner.get_untracked().dialog() == Some(Dialog::Library) =>
            {
                spawn(async {
                    self.library.refresh().await;
                    self.library.make_missing_thumbnails().await;
                })
            }
            LibrarySyncEvent::Changed => {}
            report => {
                put(
                    self.relay.wants_token,
                    report == LibrarySyncEvent::Failed(SyncError::Refused(Refusal::NeedsToken)),
                );
                put(self.report, report);
            }
        }
    }

    fn set_key(&'static self, key: Option<Link>) {
        remember(StorageScope::Site, KEY, &key);
        put(self.offered, None);
        self.start();
    }

    fn ask(&'static self, request: impl Future<Output = Result<Link>> + 'static) {
        if self.is_asking.try_update(|is_asking| std::mem::replace(is_asking, true)) == Some(false) {
            spawn(async {
                put(
                    self.refusal,
                    request.await.map(|key| self.set_key(Some(key))).err().map(|error| error.message),
                );
                put(self.is_asking, false);
            });
        }
    }

    pub fn open_dialog(&'static self) {
        put(self.offered, None);
        put(self.refusal, None);
        self.ui.open_dialog(Dialog::Sync);
    }

    /// Whether the key has been replaced on another device.
    pub fn is_shut_out(&self) -> bool {
        self.report.get() == LibrarySyncEvent::ShutOut && !self.is_asking.get()
    }

    /// Starts a new library.
    pub fn turn_on(&'static self) {
        self.ask(self.relay.ask(library_sync::found));
    }

    /// The documents stay, here and on the other devices.
    pub fn turn_off(&'static self) {
        let key = self.key.get_untracked();
        self.set_key(None);
        if let Some((key, device)) = key.zip(self.relay.device().ok()) {
            self.library.in_turn(async move { membership::leave(&*device.host, key).await });
        }
        self.ui.open_dialog(Dialog::Library);
    }

    pub fn replace_key(&'static self) {
        let Some(old) = self.key.get_untracked() else { return };
        self.ask(async move {
            let new = self.relay.ask(async |device| membership::replace_key(device, old).await).await?;
            self.ui
                .notices
                .say("The key is new. Add your other devices again, and save a new recovery file.");
            Ok(new)
        });
    }

    async fn check(&self, key: Link) -> Result<Link> {
        match self.relay.ask(async |device| Ok(library_sync::find(device, key).await)).await? {
            Err(SyncError::Refused(Refusal::Missing)) => Err(error!(
                NotFound,
                "The relay has no library for that link. Copy it again from a device that syncs."
            )),
            Err(SyncError::Refused(Refusal::Stopped)) => Err(error!(
                NotFound,
                "That library's key has been replaced. Get a new link from the device that replaced it."
            )),
            found => Ok(found.map(|()| key)?),
        }
    }

    /// Joins the library that was offered.
    pub fn accept(&'static self) {
        if let Some(key) = self.offered.get_untracked() {
            self.ask(async move { self.check(key).await.inspect(|_| self.ui.open_dialog(Dialog::Library)) });
        }
    }

    /// From a recovery file, or a link that was typed or pasted.
    pub fn offer(&'static self, text: &str) {
        match Invitation::find_in(text) {
            Some(Ok(Invitation::Library(key))) => {
                put(self.offered, Some(key));
                put(self.refusal, None);
            }
            Some(Err(error)) => put(self.refusal, Some(error.message)),
            _ => put(self.refusal, Some("That is no device link or recovery file.".into())),
        }
    }

    pub fn device_link(&self) -> Option<String> {
        self.key.get().map(|key| site_address() + &Invitation::Library(key).fragment())
    }

    pub fn save_recovery_file(&self) {
        if let Some(link) = untrack(|| self.device_link()) {
            let text = format!(
                "Pixel Duet recovery file\n\nOpen this link on any device to get your library. Whoever has it can read and change all of it.\n\n{link}\n"
            );
            self.ui.notices.offer("pixel-duet-recovery.txt", "text/plain", text, &[]);
        }
    }

    /// The link stays in the address bar until what it leads to is stored, so that a reload tries again.
    pub fn open_link(&'static self) {
        let Some(invitation) = Invitation::find_in(&window().location().hash().unwrap_or_default()) else {
            return;
        };
        put(self.link_failure, None);
        let epoch = async move {
            let opened = async { self.take_up(invitation?).await }.await;
            put(self.link_failure, opened.map(|()| drop_fragment()).err().map(|error| error.message));
            Ok(())
        };
        self.library.switching(epoch, || ());
    }

    pub fn dismiss_link(&self) {
        drop_fragment();
        put(self.link_failure, None);
    }

    async fn take_up(&'static self, invitation: Invitation) -> Result<()> {
        match invitation {
            Invitation::Document(link) => {
                let id = self.relay.ask(async |device| links::join(device, link).await).await?;
                self.library.open(&id, Actor::Person).await?;
                self.documents.catch_up().await;
            }
            Invitation::Library(key) => {
                self.check(key).await?;
                // Whoever made the link gets all that is ever drawn here, so even an empty device asks first.
                if self.key.get_untracked() == Some(key) {
                    self.ui.open_dialog(Dialog::Library);
                } else {
                    put(self.offered, Some(key));
                    self.ui.open_dialog(Dialog::Sync);
                }
            }
        }
        Ok(())
    }

    /// From this device alone, for good.
    pub fn delete(&'static self, id: String) {
        self.library.in_turn(async move {
            self.library.leave(&id).await?;
            self.documents.abandon(&id);
            links::delete(&*self.documents.host(), &id).await?;
            self.look_at_revocations();
            // There may be room now.
            self.documents.retry_saving();
            Ok(())
        });
    }

    /// `otherwise` runs if storage does not take it, as when that is full.
    pub fn put_in_bin(&'static self, id: String, name: String, otherwise: impl FnOnce() + 'static) {
        self.library.in_turn(async move {
            let devices = if self.key.get_untracked().is_some() { ", on all your devices" } else { "" };
            match self.shelve(&id, Destination::Bin).await {
                Ok(true) => self.ui.notices.say(format!("{} is in the bin{devices}.", quoted(&name))),
                Ok(false) => {}
                Err(_) => otherwise(),
            }
            Ok(())
        });
    }

    pub fn put_on(&'static self, id: String, destination: Destination) {
        if destination == Destination::Nowhere && self.key.get_untracked().is_none() {
            return self.delete(id);
        }
        self.library.in_turn(async move { self.shelve(&id, destination).await });
    }

    /// `false` for a blank document that was never stored, which simply goes.
    async fn shelve(&'static self, id: &str, destination: Destination) -> Result<bool> {
        if destination != Destination::Library && !self.library.leave(id).await? {
            return Ok(false);
        }
        links::put(&*self.documents.host(), id, destination).await?;
        self.look_at_revocations();
        self.documents.retry_saving();
        Ok(true)
    }
}
