//! The way to a person: a relay and the site on loopback, and WebSockets to that or to a relay that is allowed.

use crate::PackedSite;
use crate::site::{ONLY_LOCALHOST, RELAY_TAG, Site};
use crate::sqlite_host::{SqliteHost, try_to_hold};
use futures::channel::mpsc::unbounded;
use futures::{SinkExt, StreamExt};
use pixel_duet_core::error::Result;
use pixel_duet_core::sharing::{Network, Socket};
use pixel_duet_core::workspace::Sites;
use pixel_duet_core::{ensure, error};
use pixel_duet_relay::http;
use pixel_duet_relay::{Limits, Relay};
use std::cell::OnceCell;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::rc::Rc;
use tokio_tungstenite::connect_async_with_config;
use tungstenite::Message;
use url::{Host, Url};

const PORT_KEY: &str = "port";

/// One program on each data folder serves, and the others use it. When it ends, the next that needs it takes over.
pub struct Loopback {
    pub host: Rc<SqliteHost>,
    pub data: PathBuf,
    pub port: Option<u16>,
    pub site: PackedSite,
    pub lock: OnceCell<std::fs::File>,
}

impl Loopback {
    /// The site's, which is being served by the time that this returns.
    pub fn address(&self) -> Result<Url> {
        let failed = |cause: std::io::Error| {
            error!(Busy, "No port could be had for the link: {cause}. Choose another with --port.")
        };
        // Whoever has just won the lock has yet to say which port it took.
        let turn = std::fs::File::create(self.data.join("starting.lock"))
            .and_then(|turn| turn.lock().map(|()| turn))
            .map_err(failed)?;
        if let Some(lock) =
            self.lock.get().is_none().then(|| try_to_hold(&self.data.join("loopback.lock"))).flatten()
        {
            let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
            let listener = match self.port {
                Some(port) => bind(port),
                None => bind(self.host.fact(PORT_KEY).unwrap_or(0)).or_else(|_| bind(0)),
            };
            let (port, listener) = listener
                .and_then(|listener| Ok((listener.local_addr()?.port(), listener)))
                .map_err(failed)?;
            let listener = listener
                .set_nonblocking(true)
                .and_then(|()| tokio::net::TcpListener::from_std(listener))
                .map_err(failed)?;
            self.host.note(PORT_KEY, &port);
            self.lock.set(lock).ok();
            tokio::spawn(serve(listener, self.data.join("loopback.sqlite"), self.site));
        }
        drop(turn);
        let port: u16 = self
            .host
            .fact(PORT_KEY)
            .ok_or_else(|| error!(StorageFailed, "The library's storage failed, so there is no link."))?;
        Url::parse(&format!("http://localhost:{port}/")).map_err(|cause| error!(NotFound, "{cause}"))
    }
}

async fn serve(listener: tokio::net::TcpListener, database: PathBuf, site: PackedSite) {
    let relay = match Relay::on_sqlite(&database, Limits::default()).await {
        Ok(relay) => relay,
        Err(error) => return eprintln!("pixel-duet: cannot open {}: {error}", database.display()),
    };
    let routes = relay.routes().merge(Site::inside(site, RELAY_TAG).routes());
    let routes = http::refusing_foreign_hosts(routes, Vec::new(), ONLY_LOCALHOST);
    match http::serve(listener, routes).await {}
}

/// The address of a link's site, if the agent may connect there.
fn allowed_site(link: &str, relays: &[Url]) -> Result<Url> {
    let url = Url::parse(link.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.username().is_empty());
    let site = url
        .and_then(|url| url.join("./").ok())
        .ok_or_else(|| error!(InvalidInput, "link: give the whole link, from http on."))?;
    let is_loopback = match site.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    let origin = site.origin().ascii_serialization();
    ensure!(
        is_loopback || relays.iter().any(|relay| relay.origin() == site.origin()),
        Locked,
        "link: this program connects only to this machine and to relays that it was started with. The person can add: --relay {origin}"
    );
    Ok(site)
}

pub struct AllowedSites {
    pub loopback: Rc<Loopback>,
    pub relays: Vec<Url>,
}

impl Sites for AllowedSites {
    fn own_site(&self) -> Result<String> {
        ensure!(
            !self.loopback.site.is_empty(),
            NotFound,
            "This pixel-duet was built without its site, so it has no page to link to. scripts/install builds it with one."
        );
        Ok(self.loopback.address()?.into())
    }

    fn connect(&self, link: &str) -> Result<(String, Rc<dyn Network>)> {
        let site = allowed_site(link, &self.relays)?;
        Ok((site.to_string(), Rc::new(NativeNetwork::At(site))))
    }

    fn adopt(&self, id: &str) -> Result<()> {
        self.loopback.host.add_to_root(id)
    }
}

pub enum NativeNetwork {
    Own(Rc<Loopback>),
    /// The address of a site that has a relay.
    At(Url),
}

impl Network for NativeNetwork {
    fn connect(&self) -> Socket {
        let (outgoing, to_send) = unbounded::<Vec<u8>>();
        let (received, incoming) = unbounded();
        let site = match self {
            Self::Own(loopback) => loopback.address().ok(),
            Self::At(site) => Some(site.clone()),
        };
        tokio::spawn(async move {
            let address = site?.join("relay").ok()?.as_str().replacen("http", "ws", 1);
            let (mut sink, mut stream) = connect_async_with_config(address, None, true).await.ok()?.0.split();
            let receive = async {
                while let Some(Ok(message)) = stream.next().await {
                    if let Message::Binary(bytes) = message {
                        received.unbounded_send(bytes.into()).ok();
                    }
                }
            };
            let mut messages = to_send.map(|bytes| Ok(Message::binary(bytes)));
            tokio::select! {
                () = receive => {}
                _ = sink.send_all(&mut messages) => {}
            }
            Some(())
        });
        Socket { outgoing, incoming }
    }
}
