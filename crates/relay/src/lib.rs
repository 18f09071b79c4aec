//! The relay. It orders and stores sealed bytes, and knows nothing of documents.

mod admission;
mod appending;
mod connection;
mod database;
pub mod http;
mod hub;
mod metrics;
mod peer_relays;
mod rooms;

pub use database::Database;

use axum::extract::{State, WebSocketUpgrade};
use axum::http::header::{HOST, ORIGIN};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use http::ClientAddress;
use pixel_duet_protocol::Refusal;
use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use tokio::sync::{mpsc, watch};

/// Most messages are far smaller, and an idle connection holds this much.
const READ_BUFFER_BYTES: usize = 4096;
const CENSUS_EVERY: Duration = Duration::from_secs(10);
/// A connection to the database can die without a sign. A replica gives up on a request after this long too.
const REQUEST_PATIENCE: Duration = Duration::from_secs(30);
/// For what is small, and holds others up.
const QUERY_PATIENCE: Duration = Duration::from_secs(10);
const STOP_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, clap::Args)]
pub struct Limits {
    /// The largest message. The largest documents need 2 MiB
    #[arg(long, value_name = "BYTES", default_value_t = 2 << 20)]
    max_message_bytes: usize,
    /// Changes may take three quarters of this, and the rest is for snapshots
    #[arg(long, value_name = "BYTES", default_value_t = 2 << 30)]
    max_room_bytes: i64,
    #[arg(long, value_name = "COUNT", default_value_t = 100_000)]
    max_rooms: i64,
    /// Of all rooms together
    #[arg(long, value_name = "BYTES", default_value_t = 20 << 30)]
    max_total_bytes: i64,
    #[arg(long, value_name = "COUNT", default_value_t = 10_000)]
    max_connections: usize,
    #[arg(long, value_name = "COUNT", default_value_t = 256)]
    max_connections_per_address: usize,
    /// A reverse proxy on another machine, whose X-Forwarded-For header says where a connection comes from
    #[arg(long, value_name = "ADDRESS")]
    trusted_proxy: Vec<IpAddr>,
    /// Messages a second from one connection. It may send twice as many at once
    #[arg(long, value_name = "COUNT", default_value_t = 500)]
    max_rate: u32,
    /// Only those who know it can share a document. Joining needs none
    #[arg(long, value_name = "TOKEN", env = "PIXEL_DUET_ROOM_TOKEN", hide_env_values = true)]
    room_token: Option<String>,
    /// Another site whose pages may use the relay, such as https://art.example.com
    #[arg(long, value_name = "URL")]
    allow_origin: Vec<String>,
}

impl Default for Limits {
    /// As when no flag is given.
    fn default() -> Self {
        #[derive(clap::Parser)]
        struct DefaultFlags {
            #[command(flatten)]
            limits: Limits,
        }
        Self { room_token: None, ..<DefaultFlags as clap::Parser>::parse_from(["relay"]).limits }
    }
}

/// What ends a request.
#[derive(Debug)]
enum Failure {
    Refused(Refusal),
    Storage(sqlx::Error),
}

type RelayResult<T> = Result<T, Failure>;

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<sqlx::Error> for Failure {
    fn from(error: sqlx::Error) -> Self {
        Self::Storage(error)
    }
}

impl Failure {
    fn refusal(self) -> Refusal {
        match self {
            Self::Refused(refusal) => refusal,
            Self::Storage(error) => {
                tracing::error!(%error, "the database has failed");
                Refusal::Failed
            }
        }
    }
}

fn require(condition: bool, otherwise: Refusal) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(otherwise) }
}

async fn within<T, Cause: From<sqlx::Error>>(
    patience: Duration,
    work: impl Future<Output = Result<T, Cause>>,
) -> Result<T, Cause> {
    let late = |_| Err(sqlx::Error::Io(std::io::ErrorKind::TimedOut.into()).into());
    tokio::time::timeout(patience, work).await.unwrap_or_else(late)
}

pub struct Relay {
    limits: Limits,
    admission: admission::Admission,
    database: Database,
    hub: hub::Hub,
    metrics: metrics::Metrics,
    appends: mpsc::UnboundedSender<appending::AppendJob>,
    peer_relays: Option<peer_relays::PeerRelays>,
    /// Each connection holds a receiver.
    is_stopping: watch::Sender<bool>,
}

impl Relay {
    pub async fn on_sqlite(file: &Path, limits: Limits) -> sqlx::Result<Arc<Self>> {
        Self::start(Database::sqlite(file).await?, None, limits).await
    }

    pub async fn on_postgres(url: &str, limits: Limits) -> sqlx::Result<Arc<Self>> {
        Self::start(Database::postgres(url).await?, Some(peer_relays::PeerRelays::at(url)?), limits).await
    }

    async fn start(
        database: Database,
        peer_relays: Option<peer_relays::PeerRelays>,
        limits: Limits,
    ) -> sqlx::Result<Arc<Self>> {
        let ((appends, jobs), (hub, metrics, is_stopping)) = (mpsc::unbounded_channel(), Default::default());
        let admission = admission::Admission::new(&limits);
        let relay =
            Arc::new(Self { limits, admission, database, hub, metrics, appends, peer_relays, is_stopping });
        relay.take_census().await?;
        tokio::spawn(Arc::clone(&relay).commit_in_groups(jobs));
        tokio::spawn(Arc::clone(&relay).keep_in_touch());
        let counter = Arc::clone(&relay);
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(CENSUS_EVERY).await;
                counter.take_census().await.map_err(|error| Failure::from(error).refusal()).ok();
            }
        });
        Ok(relay)
    }

    /// Between two of these, a relay counts only what it adds itself.
    async fn take_census(&self) -> sqlx::Result<()> {
        let sql = "SELECT COUNT(*), CAST(COALESCE(SUM(bytes), 0) AS BIGINT) FROM rooms WHERE stopped = 0";
        let (rooms, bytes): (i64, i64) =
            within(REQUEST_PATIENCE, sqlx::query_as(sql).fetch_one(&self.database.reading)).await?;
        self.metrics.rooms.store(rooms, Relaxed);
        self.metrics.stored_bytes.store(bytes, Relaxed);
        Ok(())
    }

    fn ensure_space(&self, bytes: i64) -> Result<(), Refusal> {
        require(
            self.metrics.stored_bytes.load(Relaxed) + bytes <= self.limits.max_total_bytes,
            Refusal::RelayFull,
        )
    }

    pub fn routes(self: &Arc<Self>) -> Router {
        let metrics = async |State(relay): State<Arc<Self>>| relay.metrics.to_text();
        Router::new()
            .route("/relay", get(upgrade))
            .route("/healthz", get(health))
            .route("/metrics", get(metrics))
            .with_state(Arc::clone(self))
    }

    /// Lets each connection finish the request that it is at.
    pub async fn stop(&self) {
        self.is_stopping.send_replace(true);
        let stopped = async {
            self.is_stopping.closed().await;
            self.database.close().await;
        };
        tokio::time::timeout(STOP_PATIENCE, stopped).await.ok();
        tracing::info!("stopped");
    }
}

async fn health(State(relay): State<Arc<Relay>>) -> (StatusCode, &'static str) {
    match within(QUERY_PATIENCE, sqlx::query("SELECT 1 FROM migrations").fetch_all(&relay.database.reading))
        .await
    {
        Ok(_) => (StatusCode::OK, "ok\n"),
        Err(_) => (StatusCode::SERVICE_UNAVAILABLE, "the database does not answer\n"),
    }
}

async fn upgrade(
    State(relay): State<Arc<Relay>>,
    Extension(ClientAddress(peer)): Extension<ClientAddress>,
    headers: HeaderMap,
    socket: WebSocketUpgrade,
) -> Response {
    let [origin, host] =
        [ORIGIN, HOST].map(|name| headers.get(name).map(|value| value.to_str().unwrap_or_default()));
    let is_allowed = |origin: &str| {
        origin.split_once("://").map(|(_, rest)| rest) == host
            || relay
                .limits
                .allow_origin
                .iter()
                .any(|allowed| allowed.trim_end_matches('/').eq_ignore_ascii_case(origin))
    };
    if !origin.is_none_or(is_allowed) {
        tracing::warn!(origin, "refused a page of another site, which --allow-origin would let in");
        return (
            StatusCode::FORBIDDEN,
            "Pages of that site may not use this relay. --allow-origin lets them.\n",
        )
            .into_response();
    }
    let Some(ticket) = relay.admission.ticket(peer, &headers) else {
        relay.metrics.count(Refusal::TooManyConnections);
        return (StatusCode::SERVICE_UNAVAILABLE, "The relay has too many connections.\n").into_response();
    };
    let most = relay.limits.max_message_bytes;
    let socket = socket
        .read_buffer_size(READ_BUFFER_BYTES)
        .write_buffer_size(0)
        .max_message_size(most)
        .max_frame_size(most);
    socket.on_upgrade(move |socket| connection::serve(relay, socket, ticket))
}
