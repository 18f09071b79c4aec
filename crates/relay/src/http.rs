//! Accepts connections for `serve`, `open` and an agent's link, so that nobody can use them all up or borrow this machine's
//! name.
//!
//! A connection counts from the moment that it is accepted. While it is plain HTTP it holds nothing that a client could
//! not ask for again, so when there are too many, the idlest is closed. WebSockets are counted by the relay.

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::HOST;
use axum::http::uri::Authority;
use axum::middleware::{Next, from_fn};
use axum::response::IntoResponse;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::convert::Infallible;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

/// For a request's headers, and for the next request on an idle connection.
const HEADER_PATIENCE: Duration = Duration::from_secs(10);
const MAX_PLAIN_CONNECTIONS: usize = 1024;
/// For the database, the listener, and WebSockets that are being told that there is no room.
const RESERVED_FILES: usize = 64;

/// The address at the other end of a request's connection.
#[derive(Clone, Copy)]
pub(crate) struct ClientAddress(pub IpAddr);

/// How many connections the system's limit on open files leaves room for.
#[derive(Clone, Copy)]
pub(crate) struct Capacity {
    pub plain: usize,
    pub websockets: usize,
}

impl Capacity {
    /// It first raises that limit as far as it may.
    pub fn of_process() -> Self {
        let files = open_file_limit().saturating_sub(RESERVED_FILES);
        let plain = (files / 4).clamp(8, MAX_PLAIN_CONNECTIONS);
        Self { plain, websockets: files.saturating_sub(plain).max(8) }
    }
}

#[cfg(unix)]
fn open_file_limit() -> usize {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let limit = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit }).ok();
    getrlimit(Resource::Nofile).current.map_or(usize::MAX, |files| files as usize)
}

#[cfg(not(unix))]
fn open_file_limit() -> usize {
    usize::MAX
}

/// What counts as one address. An IPv6 customer has a whole /64.
pub(crate) fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & (u128::MAX << 64)).into(),
        address => address,
    }
}

/// Another site can point a name of its own at this machine, and its pages then count as this server's. It cannot do so
/// with `localhost` or a number, so only those and the `allowed` names are answered.
pub fn refusing_foreign_hosts(routes: Router, allowed: Vec<String>, advice: &'static str) -> Router {
    let is_allowed = move |name: &str| {
        let name = name.trim_end_matches('.').to_ascii_lowercase();
        name == "localhost"
            || name.ends_with(".localhost")
            || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || allowed.iter().any(|own| own.eq_ignore_ascii_case(&name))
    };
    routes.layer(from_fn(move |request: Request, next: Next| {
        let host = request.headers().get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        let is_ours = host.is_some_and(|host| is_allowed(host.host()));
        async move {
            if is_ours { next.run(request).await } else { (StatusCode::FORBIDDEN, advice).into_response() }
        }
    }))
}

struct PlainConnection {
    network: IpAddr,
    /// Of its last request, in microseconds since the server started.
    active_at: Arc<AtomicU64>,
    task: JoinHandle<()>,
}

/// The idlest connection of the address that has the most.
fn least_deserving(connections: &[PlainConnection]) -> Option<usize> {
    let mut counts: HashMap<IpAddr, usize> = HashMap::new();
    for connection in connections {
        *counts.entry(connection.network).or_default() += 1;
    }
    let rank = |connection: &PlainConnection| {
        (Reverse(counts[&connection.network]), connection.active_at.load(Relaxed))
    };
    (0..connections.len()).min_by_key(|index| rank(&connections[*index]))
}

pub async fn serve(listener: TcpListener, routes: Router) -> Infallible {
    let capacity = Capacity::of_process().plain;
    let started = Instant::now();
    let now = move || started.elapsed().as_micros() as u64;
    let mut connections: Vec<PlainConnection> = Vec::new();
    loop {
        let Ok((stream, peer)) = listener.accept().await else {
            // The system is short of something, or the client has gone already.
            tokio::time::sleep(Duration::from_millis(20)).await;
            continue;
        };
        connections.retain(|connection| !connection.task.is_finished());
        if connections.len() >= capacity
            && let Some(index) = least_deserving(&connections)
        {
            let task = connections.swap_remove(index).task;
            task.abort();
            task.await.ok();
        }
        // A stroke is many small messages, and none should wait for the next.
        stream.set_nodelay(true).ok();
        let active_at = Arc::new(AtomicU64::new(now()));
        let activity = Arc::clone(&active_at);
        let routes = TowerToHyperService::new(routes.clone());
        let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
            activity.store(now(), Relaxed);
            request.extensions_mut().insert(ClientAddress(peer.ip()));
            routes.call(request)
        });
        let serving = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_PATIENCE)
            .serve_connection(TokioIo::new(stream), service)
            .with_upgrades();
        let task = tokio::spawn(async { serving.await.unwrap_or(()) });
        connections.push(PlainConnection { network: network_of(peer.ip()), active_at, task });
    }
}
