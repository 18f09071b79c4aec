//! One replica's WebSocket. Its requests are answered one at a time, and a refusal ends it.

use super::admission::Ticket;
use super::hub::{RoomEvent, Subscription};
use super::peer_relays::unique_number;
use super::rooms::RoomMember;
use super::{Failure, REQUEST_PATIENCE, Relay, RelayResult, require, within};
use axum::body::Bytes;
use axum::extract::ws::{Message, WebSocket};
use pixel_duet_protocol::{
    self as protocol, ClientMessage, LogCursor, MAX_PRESENCE, Refusal, RelayMessage, VERSION,
};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use tokio::time::{Instant, interval_at, timeout};

/// A reader that takes longer over one message is dropped, and catches up when it returns.
const SEND_PATIENCE: Duration = Duration::from_secs(30);
/// A connection that answers none of two pings is dropped.
const PING_EVERY: Duration = Duration::from_secs(30);
const HELLO_PATIENCE: Duration = Duration::from_secs(10);
/// Closing a socket with unread input resets it, and the refusal could be lost.
const LINGER: Duration = Duration::from_millis(500);

enum End {
    Closed,
    Refused(Refusal),
}

impl<Cause: Into<Failure>> From<Cause> for End {
    fn from(cause: Cause) -> Self {
        Self::Refused(cause.into().refusal())
    }
}

struct RoomFollow {
    news: Subscription,
    cursor: LogCursor,
}

struct ClientConnection {
    relay: Arc<Relay>,
    socket: WebSocket,
    number: u64,
    /// The messages that it may still send at once, as of when.
    allowance: (f64, Instant),
    has_shown_presence: bool,
}

pub async fn serve(relay: Arc<Relay>, socket: WebSocket, ticket: Ticket) {
    relay.metrics.connections.fetch_add(1, Relaxed);
    let mut is_stopping = relay.is_stopping.subscribe();
    let allowance = (f64::INFINITY, Instant::now());
    let mut connection = ClientConnection {
        relay: Arc::clone(&relay),
        socket,
        number: unique_number(),
        allowance,
        has_shown_presence: false,
    };
    let end = match connection.greet(ticket.is_admitted()).await {
        Ok(visitor) => {
            let Err(end) = connection.converse(&visitor, &mut is_stopping).await;
            if connection.has_shown_presence {
                relay.pass_on(
                    visitor.room,
                    connection.number,
                    protocol::encode(&RelayMessage::Left(connection.number)),
                );
            }
            end
        }
        Err(end) => end,
    };
    relay.metrics.connections.fetch_sub(1, Relaxed);
    let goodbye = async {
        if let End::Refused(refusal) = end {
            relay.metrics.count(refusal);
            connection.reply(&RelayMessage::Refused(refusal)).await.ok();
        }
        connection.socket.send(Message::Close(None)).await.ok();
        while let Some(Ok(_)) = connection.socket.recv().await {}
    };
    timeout(LINGER, goodbye).await.ok();
}

impl ClientConnection {
    async fn send(&mut self, message: Message) -> Result<(), End> {
        timeout(SEND_PATIENCE, self.socket.send(message)).await.ok().and_then(Result::ok).ok_or(End::Closed)
    }

    async fn send_frame(&mut self, frame: Bytes) -> Result<(), End> {
        self.relay.metrics.sent_bytes.fetch_add(frame.len() as i64, Relaxed);
        self.send(Message::Binary(frame)).await
    }

    async fn reply(&mut self, reply: &RelayMessage) -> Result<(), End> {
        self.send_frame(protocol::encode(reply).into()).await
    }

    /// `None` for a ping or a pong.
    async fn receive(&mut self) -> Result<Option<ClientMessage>, End> {
        let message = match self.socket.recv().await {
            None | Some(Ok(Message::Close(_))) => return Err(End::Closed),
            Some(Err(error)) if is_too_large(&error) => return Err(Refusal::TooLarge.into()),
            Some(Err(_)) => return Err(End::Closed),
            Some(Ok(message)) => message,
        };
        let rate = f64::from(self.relay.limits.max_rate);
        let (left, since) = self.allowance;
        self.allowance =
            ((left + since.elapsed().as_secs_f64() * rate).min(2.0 * rate) - 1.0, Instant::now());
        require(self.allowance.0 >= 0.0, Refusal::TooFast)?;
        match message {
            Message::Binary(bytes) => {
                self.relay.metrics.received_bytes.fetch_add(bytes.len() as i64, Relaxed);
                Ok(Some(protocol::decode(&bytes).ok_or(Refusal::Malformed)?))
            }
            Message::Text(_) => Err(Refusal::Malformed.into()),
            _ => Ok(None),
        }
    }

    async fn greet(&mut self, has_room: bool) -> Result<RoomMember, End> {
        require(has_room, Refusal::TooManyConnections)?;
        match timeout(HELLO_PATIENCE, self.receive()).await.map_err(|_| End::Closed)?? {
            Some(ClientMessage::Hello { version: VERSION, room, proof }) => {
                Ok(RoomMember { room, edit_hash: proof.map(|proof| blake3::hash(&proof)) })
            }
            Some(ClientMessage::Hello { .. }) => Err(Refusal::Version.into()),
            _ => Err(Refusal::Malformed.into()),
        }
    }

    async fn converse(
        &mut self,
        visitor: &RoomMember,
        is_stopping: &mut tokio::sync::watch::Receiver<bool>,
    ) -> Result<std::convert::Infallible, End> {
        let mut following = None::<RoomFollow>;
        let mut pings = interval_at(Instant::now() + PING_EVERY, PING_EVERY);
        pings.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let mut unanswered = 0;
        loop {
            // Boxed, so that an idle connection does not hold room for a database call.
            tokio::select! {
                request = self.receive() => {
                    unanswered = 0;
                    if let Some(request) = request? {
                        Box::pin(self.answer(visitor, &mut following, request)).await?;
                    }
                }
                Some(news) = async { Some(following.as_mut()?.news.next().await) } => {
                    if let Some(following) = &mut following {
                        Box::pin(self.pass_on(visitor, following, news)).await?;
                    }
                }
                _ = pings.tick() => {
                    unanswered += 1;
                    if unanswered > 2 {
                        return Err(End::Closed);
                    }
                    self.send(Message::Ping(Bytes::new())).await?;
                }
                _ = is_stopping.changed() => return Err(End::Closed),
            }
        }
    }

    async fn answer(
        &mut self,
        visitor: &RoomMember,
        following: &mut Option<RoomFollow>,
        request: ClientMessage,
    ) -> Result<(), End> {
        let relay = Arc::clone(&self.relay);
        let reply = match request {
            ClientMessage::Follow(cursor) => {
                // Before the read, so that nothing falls between the two.
                let following =
                    following.insert(RoomFollow { news: relay.hub.subscribe(visitor.room), cursor });
                return self.catch_up(visitor, following, true).await;
            }
            ClientMessage::Presence(sealed) => {
                require(sealed.len() <= MAX_PRESENCE, Refusal::TooLarge)?;
                require(following.is_some(), Refusal::Malformed)?;
                let from = self.number;
                let may_edit = visitor.edit_hash.is_some();
                self.has_shown_presence = true;
                relay.pass_on(
                    visitor.room,
                    from,
                    protocol::encode(&RelayMessage::Presence { from, may_edit, sealed }),
                );
                return Ok(());
            }
            request => within(REQUEST_PATIENCE, ask(&relay, visitor, request)).await?,
        };
        self.reply(&reply).await
    }

    async fn pass_on(
        &mut self,
        visitor: &RoomMember,
        following: &mut RoomFollow,
        news: RoomEvent,
    ) -> Result<(), End> {
        match news {
            RoomEvent::Entries { after, head, frame } if after == following.cursor => {
                following.cursor = head;
                self.send_frame(frame).await
            }
            RoomEvent::Entries { head, .. } if head == following.cursor => Ok(()),
            RoomEvent::Entries { .. } | RoomEvent::Changed => self.catch_up(visitor, following, false).await,
            RoomEvent::Passing { from, .. } if from == self.number => Ok(()),
            RoomEvent::Passing { frame, .. } => self.send_frame(frame).await,
        }
    }

    /// A message at a time, so that memory does not grow with the room.
    async fn catch_up(
        &mut self,
        visitor: &RoomMember,
        following: &mut RoomFollow,
        is_asked: bool,
    ) -> Result<(), End> {
        loop {
            let after = following.cursor;
            let (entries, head, may_edit) =
                within(REQUEST_PATIENCE, self.relay.entries(visitor, following.cursor)).await?;
            following.cursor = entries.iter().fold(after, |mark, envelope| envelope.mark_after(mark));
            // A viewer of a format 2 link knows enough to make its lost room anew, which is then not its editors'.
            require(may_edit || visitor.edit_hash.is_none(), Refusal::NotAllowed)?;
            let is_latest = following.cursor.position >= head.position;
            if is_asked || !entries.is_empty() {
                self.reply(&RelayMessage::Entries { after, entries, is_latest }).await?;
            }
            if is_latest {
                return Ok(());
            }
        }
    }
}

/// The requests that have one reply.
async fn ask(relay: &Relay, visitor: &RoomMember, request: ClientMessage) -> RelayResult<RelayMessage> {
    let done = |()| RelayMessage::Done;
    match request {
        ClientMessage::Append(envelopes) => Ok(relay.append(*visitor, envelopes).await?),
        ClientMessage::Ping => Ok(RelayMessage::Done),
        ClientMessage::Fetch => relay.snapshot(visitor.room).await,
        ClientMessage::Get(names) => relay.blobs(visitor.room, &names).await,
        ClientMessage::Offer(names) => relay.lacking(visitor.room, names).await,
        ClientMessage::Put(blobs) => relay.put(visitor, blobs).await.map(done),
        ClientMessage::Keep(mark, snapshot) => relay.keep(visitor, mark, &snapshot).await.map(done),
        ClientMessage::Create { owner, token } => relay.create(visitor, &owner, &token).await.map(done),
        ClientMessage::Replace { head, mark, snapshot } => {
            relay.replace(visitor, head, mark, &snapshot).await.map(done)
        }
        ClientMessage::Stop(owner) => relay.stop_room(visitor, &owner).await.map(done),
        ClientMessage::Hello { .. } | ClientMessage::Follow(_) | ClientMessage::Presence(_) => {
            Err(Refusal::Malformed.into())
        }
    }
}

fn is_too_large(error: &axum::Error) -> bool {
    let cause = std::error::Error::source(error).and_then(|cause| cause.downcast_ref());
    matches!(cause, Some(tungstenite::Error::Capacity(_)))
}
