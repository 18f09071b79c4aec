//! The WebSocket through which a page reaches the folder. It is for the program's own page, with the secret.

use axum::Router;
use axum::extract::ws::{Message, WebSocket};
use axum::extract::{State, WebSocketUpgrade};
use axum::http::header::{HOST, ORIGIN};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use futures::channel::mpsc;
use futures::{SinkExt, StreamExt};
use pixel_duet_core::sharing::Socket;

/// The largest document, in one message.
const MAX_MESSAGE_BYTES: usize = 512 << 20;

#[derive(Clone)]
struct Gate {
    /// Comparing two of these takes the same time wherever they differ.
    secret: blake3::Hash,
    accepted: mpsc::UnboundedSender<Socket>,
}

/// Also returns the sockets that have been let in.
pub fn routes(secret: &str) -> (Router, mpsc::UnboundedReceiver<Socket>) {
    let (accepted, sockets) = mpsc::unbounded();
    let gate = Gate { secret: blake3::hash(secret.as_bytes()), accepted };
    (Router::new().route("/socket", get(admit)).with_state(gate), sockets)
}

async fn admit(
    State(gate): State<Gate>,
    uri: Uri,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    let [origin, host] =
        [ORIGIN, HOST].map(|name| headers.get(name).map(|value| value.to_str().unwrap_or_default()));
    let is_own_page =
        origin.is_none_or(|origin| origin.strip_prefix("http://").is_some_and(|origin| Some(origin) == host));
    let given = uri.query().and_then(|query| query.strip_prefix("secret=")).unwrap_or_default();
    if !is_own_page || blake3::hash(given.as_bytes()) != gate.secret {
        return (StatusCode::FORBIDDEN, "Open the address that pixel-duet open printed.\n").into_response();
    }
    let upgrade = upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES);
    upgrade.on_upgrade(move |socket| carry(socket, gate.accepted))
}

async fn carry(socket: WebSocket, accepted: mpsc::UnboundedSender<Socket>) {
    let (outgoing, to_send) = mpsc::unbounded::<Vec<u8>>();
    let (received, incoming) = mpsc::unbounded();
    accepted.unbounded_send(Socket { outgoing, incoming }).ok();
    let (mut sink, mut stream) = socket.split();
    // A page that has closed takes no reply, but what it sent last is still to be read.
    tokio::spawn(async move { sink.send_all(&mut to_send.map(|bytes| Ok(Message::binary(bytes)))).await });
    while let Some(Ok(message)) = stream.next().await {
        if let Message::Binary(bytes) = message {
            received.unbounded_send(bytes.into()).ok();
        }
    }
}
