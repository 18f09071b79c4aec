//! Many connections from one thread, and the database alone as their floor.

use crate::support::server::Server;
use pixel_duet_core::edit::change::LogCursor;
use pixel_duet_protocol::{self as protocol, ClientMessage, Envelope, MAX_BATCH, RelayMessage, VERSION};
use pixel_duet_relay::Database;
use std::net::TcpStream;
use std::time::{Duration, Instant};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Message, WebSocket};

const SPAN: Duration = Duration::from_secs(6);
/// About a stroke.
const ENTRY_BYTES: usize = 300;
const PROOF: [u8; 32] = [1; 32];

pub struct Rate {
    pub per_second: f64,
    pub p99_ms: f64,
}

struct Client(WebSocket<TcpStream>);

fn envelope(number: u64) -> Envelope {
    Envelope {
        blobs: Vec::new(),
        sealed: (0..ENTRY_BYTES as u64)
            .map(|index| xxhash_rust::xxh3::xxh3_64(&(number << 16 | index).to_le_bytes()) as u8)
            .collect(),
    }
}

impl Client {
    fn to(server: &Server, room: usize) -> Self {
        let stream = TcpStream::connect(("127.0.0.1", server.port.get().unwrap())).unwrap();
        stream.set_nodelay(true).unwrap();
        let small = WebSocketConfig::default().read_buffer_size(4096).write_buffer_size(0);
        let mut client = Self(
            tungstenite::client::client_with_config("ws://localhost/relay", stream, Some(small)).unwrap().0,
        );
        let room = xxhash_rust::xxh3::xxh3_128(&room.to_le_bytes()).to_le_bytes();
        client.send(&ClientMessage::Hello { version: VERSION, room, proof: Some(PROOF) });
        client
    }

    fn send(&mut self, request: &ClientMessage) {
        self.0.send(Message::binary(protocol::encode(request))).unwrap();
    }

    /// `None` if it does not block, and nothing is there.
    fn hear(&mut self) -> Option<RelayMessage> {
        loop {
            match self.0.read() {
                Ok(Message::Binary(bytes)) => {
                    return protocol::decode(&bytes)
                        .inspect(|reply| assert!(!matches!(reply, RelayMessage::Refused(_)), "{reply:?}"));
                }
                Ok(_) => {}
                Err(tungstenite::Error::Io(error)) if error.kind() == std::io::ErrorKind::WouldBlock => {
                    return None;
                }
                Err(error) => panic!("{error}"),
            }
        }
    }

    fn ask(&mut self, request: &ClientMessage) {
        self.send(request);
        self.hear();
    }
}

/// Makes the rooms, and returns where each one's log ends.
pub fn fill(server: &Server, rooms: usize, history: usize) -> Vec<LogCursor> {
    let envelopes = Vec::from_iter((1..=history as u64).map(envelope));
    let fill = |room| {
        let (mut client, mark) = (Client::to(server, room), LogCursor::default());
        client.ask(&ClientMessage::Create { owner: PROOF, token: String::new() });
        client.ask(&ClientMessage::Replace { head: None, mark, snapshot: envelope(0) });
        envelopes.chunks(MAX_BATCH).for_each(|batch| client.ask(&ClientMessage::Append(batch.to_vec())));
        envelopes.iter().fold(mark, |mark, envelope| envelope.mark_after(mark))
    };
    (0..rooms).map(fill).collect()
}

pub struct Crowd(Vec<Client>);

impl Crowd {
    /// The first of each room reads its whole log.
    pub fn join(server: &Server, heads: &[LogCursor], per_room: usize) -> Self {
        let join = |index: usize| {
            let mut client = Client::to(server, index / per_room);
            client.send(&ClientMessage::Follow(if index.is_multiple_of(per_room) {
                LogCursor::default()
            } else {
                heads[index / per_room]
            }));
            while !matches!(client.hear(), Some(RelayMessage::Entries { is_latest: true, .. })) {}
            client.0.get_ref().set_nonblocking(true).unwrap();
            client
        };
        Self((0..heads.len() * per_room).map(join).collect())
    }

    /// Each sends its next append when the last is acknowledged, or so many a second. All hear their room's entries.
    pub fn append(&mut self, per_second: Option<f64>) -> Rate {
        let (began, count, gap) =
            (Instant::now(), self.0.len(), Duration::from_secs_f64(per_second.map_or(0.0, f64::recip)));
        let mut due =
            Vec::from_iter((0..count).map(|index| (began + gap.mul_f64(index as f64 / count as f64), false)));
        let (mut waits, request) = (Vec::new(), ClientMessage::Append(vec![envelope(0)]));
        while began.elapsed() < SPAN || due.iter().any(|(_, is_sent)| *is_sent) {
            for (client, (time, is_sent)) in self.0.iter_mut().zip(&mut due) {
                if *is_sent
                    && std::iter::from_fn(|| client.hear())
                        .any(|reply| matches!(reply, RelayMessage::Appended { .. }))
                {
                    waits.push(time.elapsed());
                    (*time, *is_sent) = ((*time + gap).max(Instant::now()), false);
                }
                if !*is_sent && *time <= Instant::now() && began.elapsed() < SPAN {
                    client.send(&request);
                    (*time, *is_sent) = (Instant::now(), true);
                }
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        waits.sort();
        Rate {
            per_second: waits.len() as f64 / began.elapsed().as_secs_f64(),
            p99_ms: waits[waits.len() * 99 / 100].as_secs_f64() * 1000.0,
        }
    }

    /// The relay's CPU time, in microseconds, for a presence that reaches the rest of its room.
    pub fn show_presence(&mut self, server: &Server) -> f64 {
        // In ticks of 10 ms.
        let spent = || -> f64 {
            let stat =
                std::fs::read_to_string(format!("/proc/{}/stat", server.process.as_ref().unwrap().id()))
                    .unwrap();
            stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap() * 10_000.0).sum()
        };
        let (before, rounds, request) =
            (spent(), 40_000 / self.0.len(), ClientMessage::Presence(envelope(0).sealed));
        for _ in 0..rounds {
            for client in &mut self.0 {
                client.send(&request);
            }
            for client in &mut self.0 {
                client.send(&ClientMessage::Ping);
                while client.hear() != Some(RelayMessage::Done) {}
            }
        }
        (spent() - before) / (rounds * self.0.len()) as f64
    }
}

/// A second's worth, with one commit each, on as many connections as the relay writes with.
pub async fn bare_inserts(database: Database, rooms: usize) -> f64 {
    let (began, writers) = (Instant::now(), database.writing.options().get_max_connections() as usize);
    let write = async |writer: usize| {
        let (mut connection, mut count, bytes) =
            (database.writing.acquire().await.unwrap(), 0, envelope(0).sealed);
        while began.elapsed() < SPAN {
            let room = xxhash_rust::xxh3::xxh3_128(&(rooms + count % rooms).to_le_bytes()).to_le_bytes();
            let insert = sqlx::query("INSERT INTO entries VALUES ($1, $2, 0, $3)")
                .bind(room.to_vec())
                .bind((count * writers + writer) as i64);
            insert.bind(bytes.clone()).execute(&mut *connection).await.unwrap();
            count += 1;
        }
        count
    };
    futures::future::join_all((0..writers).map(write)).await.into_iter().sum::<usize>() as f64
        / began.elapsed().as_secs_f64()
}
