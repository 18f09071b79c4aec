//! Connections that hold a place and do nothing, names that are not the server's, and a database that falls silent.

use crate::support::person::{Person, agree, until};
use crate::support::postgres::Postgres;
use crate::support::server::Server;
use pixel_duet_core::replica::LinkRole;
use pixel_duet_protocol::{self as protocol, ClientMessage, Refusal, RelayMessage, VERSION};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};

fn connect(server: &Server) -> TcpStream {
    let stream = TcpStream::connect(("127.0.0.1", server.port.get().unwrap())).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    stream
}

fn socket(server: &Server, headers: &[(&'static str, &str)]) -> Option<WebSocket<TcpStream>> {
    let mut request = "ws://127.0.0.1/relay".into_client_request().unwrap();
    for (name, value) in headers {
        request.headers_mut().insert(*name, value.parse().unwrap());
    }
    tungstenite::client(request, connect(server)).ok().map(|(socket, _)| socket)
}

fn reply_to_ping(socket: &mut WebSocket<TcpStream>) -> RelayMessage {
    for request in
        [ClientMessage::Hello { version: VERSION, room: [0; 16], proof: None }, ClientMessage::Ping]
    {
        socket.send(Message::binary(protocol::encode(&request))).unwrap();
    }
    protocol::decode(&socket.read().unwrap().into_data()).unwrap()
}

#[test]
fn half_sent_requests_keep_nobody_out_and_are_closed_as_idle_ones_are() {
    let mut server = Server::with(&[]);
    server.most_open_files = Some(256);
    server.start();
    let mut held = Vec::from_iter((0..300).map(|_| connect(&server)));
    for stream in &mut held[..280] {
        stream.write_all(b"GET /healthz HTTP/1.1\r\nHost: local").ok();
    }
    held[299].write_all(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    assert!(server.get("/healthz", "").starts_with("HTTP/1.1 200"));
    agree(&mut [&mut Person::owner(&server)]);
    for mut stream in held {
        let ending = stream.read_to_end(&mut Vec::new());
        assert!(
            ending.is_ok() || ending.is_err_and(|error| error.kind() == std::io::ErrorKind::ConnectionReset)
        );
    }
}

#[test]
fn one_address_holds_only_so_many_connections_behind_a_proxy_too() {
    let server = Server::with(&[]);
    let from = |forwarded: &str| {
        let mut socket = socket(&server, &[("X-Forwarded-For", forwarded)]).unwrap();
        (reply_to_ping(&mut socket), socket)
    };
    // The proxy adds the last address. The client has made up the first.
    let mut held =
        Vec::from_iter((0..256).map(|number| from(&format!("192.0.2.{number}, 2001:db8::{number}"))));
    assert!(held.iter().all(|(reply, _)| *reply == RelayMessage::Done));
    assert_eq!(from("2001:db8::ffff").0, RelayMessage::Refused(Refusal::TooManyConnections));
    assert_eq!(from("2001:db8:0:1::1").0, RelayMessage::Done);
    held.pop();
    until(&mut [], "a place is free", |_| from("2001:db8::ffff").0 == RelayMessage::Done);
}

#[test]
fn on_loopback_it_answers_only_to_its_own_names() {
    let is_answered = |server: &Server, host: &str| {
        let (mut stream, mut response) = (connect(server), String::new());
        write!(stream, "GET /healthz HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        stream.read_to_string(&mut response).unwrap();
        let has_socket = socket(server, &[("Host", host), ("Origin", &format!("http://{host}"))]).is_some();
        assert_eq!(response.starts_with("HTTP/1.1 200"), has_socket, "{host}");
        has_socket
    };
    let server = Server::with(&[]);
    let hosts = ["localhost:9", "127.0.0.1:9", "[::1]:9", "art.example", "localhost.art.example"];
    assert_eq!(hosts.map(|host| is_answered(&server, host)), [true, true, true, false, false]);
    let server = Server::with(&["--allow-host", "Art.example"]);
    assert_eq!(hosts.map(|host| is_answered(&server, host)), [true, true, true, true, false]);
}

/// Forwards to a port. Raising the number makes the connections of before fall silent, though they stay open.
fn silenceable_proxy(to: u16) -> (u16, Arc<AtomicU64>) {
    let (listener, era) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<AtomicU64>::default());
    let (port, current) = (listener.local_addr().unwrap().port(), Arc::clone(&era));
    std::thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let (far, own) = (TcpStream::connect(("127.0.0.1", to)).unwrap(), current.load(Relaxed));
            for (mut from, mut to) in [(near.try_clone().unwrap(), far.try_clone().unwrap()), (far, near)] {
                let current = Arc::clone(&current);
                std::thread::spawn(move || {
                    let mut buffer = [0; 8192];
                    while let Ok(count @ 1..) = from.read(&mut buffer) {
                        if current.load(Relaxed) == own {
                            to.write_all(&buffer[..count]).ok();
                        }
                    }
                });
            }
        }
    });
    (port, era)
}

#[test]
fn a_relay_whose_database_connections_die_silently_hears_and_commits_again() {
    let postgres = Postgres::start();
    let (port, era) = silenceable_proxy(postgres.port);
    let proxied = postgres.url().replace(&postgres.port.to_string(), &port.to_string());
    let servers = [postgres.url(), proxied].map(|url| Server::with(&["--database", &url]));
    let mut owner = Person::owner(&servers[0]);
    let mut guest = Person::guest(&servers[1], owner.link(LinkRole::Editor));
    guest.fills([3, 3], 'b');
    agree(&mut [&mut owner, &mut guest]);
    era.fetch_add(1, Relaxed);
    owner.fills([0, 0], 'r');
    until(&mut [&mut owner, &mut guest], "the guest hears", |people| people[1].shows() == "r..b");
    era.fetch_add(1, Relaxed);
    guest.fills([1, 1], 'b');
    until(&mut [&mut owner, &mut guest], "the owner hears", |people| people[0].shows() == "rb.b");
}

#[test]
fn a_commit_that_hangs_holds_up_no_other_room() {
    let postgres = Postgres::start();
    let server = Server::with(&["--database", &postgres.url()]);
    let mut stuck = Person::owner(&server);
    let mut locker = postgres.hold("SELECT 'locked' FROM rooms FOR UPDATE");
    let mut other = Person::owner(&server);
    stuck.fills([0, 0], 'r');
    until(&mut [&mut stuck], "it is refused", |people| people[0].failure().is_some());
    stuck.set_offline(true);
    other.fills([0, 0], 'b');
    agree(&mut [&mut other]);
    drop(locker.stdin.take());
    locker.wait().unwrap();
    stuck.set_offline(false);
    agree(&mut [&mut stuck]);
}
