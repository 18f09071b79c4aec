//! The browser's [`Network`]: WebSockets to the relay, or the folder, that the page names.

use super::browser::{find, get, recall, remember, spawn, window};
use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::future::{Either, select};
use js_sys::Uint8Array;
use pixel_duet_core::sharing::{Network, Socket};
use pixel_duet_core::workspace::StoreScope;
use pixel_duet_core::workspace::proof_of_secret;
use wasm_bindgen::prelude::*;
use web_sys::{BinaryType, Event, Url, UrlSearchParams, WebSocket};

const SECRET_KEY: &str = "pixel-duet:folder-secret:v1";

pub struct BrowserNetwork(String);

impl BrowserNetwork {
    /// `None` on a site that has no relay.
    pub fn of_page() -> Option<Self> {
        Self::named_by("meta[name=relay]")
    }

    fn named_by(selector: &str) -> Option<Self> {
        let address = find(selector)?.get_attribute("content")?;
        let url = Url::new_with_base(&address, &window().location().href().ok()?).ok()?;
        Some(Self(url.href().replacen("http", "ws", usize::from(url.protocol().starts_with("http")))))
    }

    /// The address of the site that the relay itself serves.
    pub fn site(&self) -> String {
        self.0.replacen("ws", "http", 1).trim_end_matches("relay").into()
    }
}

/// What the address has under this name after its `#`.
pub fn fragment_values(name: &str) -> Vec<String> {
    let fragment = window().location().hash().unwrap_or_default();
    let values =
        UrlSearchParams::new_with_str(fragment.trim_start_matches('#')).map(|pairs| pairs.get_all(name));
    values.unwrap_or_default().iter().filter_map(|value| value.as_string()).collect()
}

/// The site's address, to which a link adds its fragment.
pub fn site_address() -> String {
    let location = window().location();
    [location.origin(), location.pathname()].map(Result::unwrap_or_default).concat()
}

impl Network for BrowserNetwork {
    fn connect(&self) -> Socket {
        let ((outgoing, to_send), (received, incoming)) = (unbounded(), unbounded());
        if let Ok(socket) = WebSocket::new(&self.0) {
            spawn(pump(socket, to_send, received));
        }
        Socket { outgoing, incoming }
    }
}

/// The way to `pixel-duet open`. Each socket starts with the program's challenge, and the page's proof of the secret.
pub struct FolderNetwork(BrowserNetwork);

impl FolderNetwork {
    /// `None` unless that program serves the page, and its address has had a secret.
    pub fn of_page() -> Option<Self> {
        let network = BrowserNetwork::named_by("meta[name=folder]")?;
        Self::secret().map(|_| Self(network))
    }

    /// Only this tab keeps it, so that the address bar can be shown to others. An address with a new one replaces it.
    fn secret() -> Option<String> {
        let given =
            fragment_values("folder").pop().inspect(|secret| remember(StoreScope::Tab, SECRET_KEY, secret));
        given.or_else(|| recall(StoreScope::Tab, SECRET_KEY))
    }
}

impl Network for FolderNetwork {
    fn connect(&self) -> Socket {
        let Socket { outgoing: to_program, incoming: mut from_program } = self.0.connect();
        let (outgoing, to_send) = unbounded();
        let (received, incoming) = unbounded();
        let secret = Self::secret().unwrap_or_default();
        spawn(async move {
            let Some(challenge) = from_program.next().await else { return };
            let proof = proof_of_secret(&secret, &window().location().host().unwrap_or_default(), &challenge);
            to_program.unbounded_send(proof.as_bytes().to_vec()).ok();
            select(to_send.map(Ok).forward(to_program), from_program.map(Ok).forward(received)).await;
        });
        Socket { outgoing, incoming }
    }
}

async fn pump(
    socket: WebSocket,
    mut to_send: UnboundedReceiver<Vec<u8>>,
    received: UnboundedSender<Vec<u8>>,
) {
    let (happened, mut events) = unbounded::<Event>();
    let listener = Closure::<dyn Fn(Event)>::new(move |event| happened.unbounded_send(event).unwrap_or(()));
    let listen = |listener: Option<&js_sys::Function>| {
        socket.set_onopen(listener);
        socket.set_onmessage(listener);
        socket.set_onclose(listener);
    };
    socket.set_binary_type(BinaryType::Arraybuffer);
    listen(Some(listener.as_ref().unchecked_ref()));
    let mut unsent = Vec::new();
    loop {
        match select(events.next(), to_send.next()).await {
            Either::Left((Some(event), _)) if event.type_() == "message" => {
                received.unbounded_send(Uint8Array::new(&get(&event, "data")).to_vec()).ok();
            }
            Either::Left((Some(event), _)) if event.type_() == "open" => {}
            Either::Right((Some(bytes), _)) => unsent.push(bytes),
            _ => break,
        }
        if socket.ready_state() == WebSocket::OPEN {
            unsent.drain(..).for_each(|bytes| socket.send_with_u8_array(&bytes).unwrap_or(()));
        }
    }
    listen(None);
    socket.close().ok();
}
