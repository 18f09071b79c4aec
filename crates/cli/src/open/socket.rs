//! The WebSocket through which a page reaches the folder. It is for the program's own page, once that has proved that it has
//! the secret.

use axum::Router;
use axum::extract::ws::{Message, WebSocket};
use axum::extract::{State, WebSocketUpgrade};
use axum::http::header::{HOST, ORIGIN};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use futures::channel::mpsc;
use futures::{SinkExt, StreamExt};
use pixel_duet_core::sharing::Socket;
use pixel_duet_core::workspace::proof_of_secret;
use std::time::Duration;

/// The largest document, in one message.
const MAX_MESSAGE_BYTES: usize = 512 << 20;
/// A page that has just started may be busy for a while.
const PROOF_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone)]
struct Admission {
    secret: String,
    accepted: mpsc::UnboundedSender<Socket>,
}

/// Also returns the sockets that have been let in.
pub fn routes(secret: &str) -> (Router, mpsc::UnboundedReceiver<Socket>) {
    let (accepted, sockets) = mpsc::unbounded();
    (
        Router::new()
            .route("/socket", get(upgrade))
            .with_state(Admission { secret: secret.into(), accepted }),
        sockets,
    )
}

async fn upgrade(
    State(admission): State<Admission>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    let [origin, host] = [ORIGIN, HOST]
        .map(|name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default());
    if origin.strip_prefix("http://") != Some(host) {
        return (StatusCode::FORBIDDEN, "Open the address that pixel-duet open printed.\n").into_response();
    }
    let host = host.to_owned();
    let upgrade = upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES);
    upgrade.on_upgrade(async move |mut socket| {
        if has_secret(&mut socket, &admission.secret, &host).await == Some(true) {
            carry(socket, admission.accepted).await;
        }
    })
}

async fn has_secret(socket: &mut WebSocket, secret: &str, host: &str) -> Option<bool> {
    let mut challenge = vec![0; 32];
    getrandom::fill(&mut challenge).ok()?;
    socket.send(Message::binary(challenge.clone())).await.ok()?;
    let answer = tokio::time::timeout(PROOF_PATIENCE, socket.recv()).await.ok()??.ok()?.into_data();
    // A hash takes the same time to compare wherever it differs.
    Some(proof_of_secret(secret, host, &challenge) == answer[..])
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
