//! The site's relay, if it has one, and what this device is known by there.

use crate::platform::browser::{self, StorageScope, random, recall, remember, window};
use crate::platform::database::NAME;
use crate::platform::host::BrowserHost;
use crate::platform::network::BrowserNetwork;
use crate::store::{Listeners, Private, keep, put};
use leptos::prelude::*;
use pixel_duet_core::error;
use pixel_duet_core::error::Result;
use pixel_duet_core::gesture::Identity;
use pixel_duet_core::sharing::{Device, Network, SyncError, SyncResult};
use pixel_duet_protocol::Refusal;
use std::rc::Rc;

const IDENTITY_KEY: &str = "pixel-duet:identity:v1";
const TOKEN_KEY: &str = "pixel-duet:room-token:v1";

pub struct Relay {
    /// Its own host, so that the replicas hear what is announced through it, as they hear another tab.
    way: Private<Option<(BrowserHost, Rc<dyn Network>)>>,
    pub identity: RwSignal<Identity>,
    pub wants_token: RwSignal<bool>,
    /// When the network has come or gone, or the relay's token is another.
    pub(super) changed: Listeners<()>,
}

impl Relay {
    pub(super) fn new() -> &'static Self {
        let way = BrowserNetwork::of_page()
            .map(|sockets| (BrowserHost::named(NAME), Rc::new(sockets) as Rc<dyn Network>));
        let identity = recall(StorageScope::Site, IDENTITY_KEY).unwrap_or_else(|| Identity::random(random()));
        let relay = keep(Self {
            way: Private::new(way),
            identity: RwSignal::new(identity),
            wants_token: Default::default(),
            changed: Default::default(),
        });
        for name in ["online", "offline"] {
            browser::listen(&window(), name, |_: web_sys::Event| relay.changed.tell(&()));
        }
        browser::watch_setting(IDENTITY_KEY, || {
            recall(StorageScope::Site, IDENTITY_KEY)
                .into_iter()
                .for_each(|identity| put(relay.identity, identity));
        });
        relay
    }

    pub fn exists(&self) -> bool {
        self.way.borrow().is_some()
    }

    pub(super) fn device(&self) -> Result<Device> {
        let device = self.unnamed_device()?;
        // It is kept from the moment that others may see it.
        remember(StorageScope::Site, IDENTITY_KEY, &self.identity.get_untracked());
        Ok(device)
    }

    /// For what shows the person to nobody.
    pub(super) fn unnamed_device(&self) -> Result<Device> {
        let way = self.way.borrow().clone();
        let (host, network) =
            way.ok_or_else(|| error!(NotFound, "This site has no relay, which sharing needs."))?;
        Ok(Device {
            host: Rc::new(host),
            network,
            token: recall(StorageScope::Site, TOKEN_KEY).unwrap_or_default(),
        })
    }

    pub fn change_identity(&self, change: impl FnOnce(&mut Identity)) {
        self.identity.update(change);
        remember(StorageScope::Site, IDENTITY_KEY, &self.identity.get_untracked());
    }

    pub fn set_token(&self, token: &str) {
        remember(StorageScope::Site, TOKEN_KEY, &token.trim());
        self.changed.tell(&());
    }

    /// Does something at the relay for the person, and notes whether it wants a token for that.
    pub(super) async fn ask<T>(&self, request: impl AsyncFnOnce(&Device) -> SyncResult<T>) -> Result<T> {
        let outcome = request(&self.device()?).await;
        put(self.wants_token, matches!(outcome, Err(SyncError::Refused(Refusal::NeedsToken))));
        Ok(outcome?)
    }
}
