//! The program as its operator meets it.

use crate::support::Folder;
use crate::support::person::{Person, agree};
use crate::support::server::{Server, program};
use std::process::Command;

fn run(arguments: &[&str]) -> (Option<i32>, String) {
    let output = Command::new(program()).args(arguments).current_dir(std::env::temp_dir()).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn what_keeps_it_from_starting_is_named() {
    let (server, folder) = (Server::with(&[]), Folder::new());
    let (port, data) = (server.port.get().unwrap().to_string(), folder.0.to_str().unwrap());
    std::fs::write(folder.0.join("relay.sqlite"), "These are words and no database. ".repeat(50)).unwrap();
    for (arguments, code, words) in [
        (&["--version"][..], 0, env!("CARGO_PKG_VERSION")),
        (&["--help"], 0, "Examples:"),
        (&["serve", "--port", "many"], 2, "--port"),
        (&["serve", "--port", &port], 1, &format!("cannot listen on port {port}")),
        (&["serve", "--port", "0", "--data", data], 1, "relay.sqlite: error returned from database"),
        (&["serve", "--port", "0", "--database", "mysql://art"], 1, "must start with postgres://"),
        (&["serve", "--port", "0", "--site", &format!("{data}/missing")], 1, "cannot read the site in"),
    ] {
        let (status, said) = run(arguments);
        assert!(status == Some(code) && said.contains(words), "{arguments:?}: {status:?} {said}");
    }
}

#[test]
fn it_reports_its_health_and_stops_cleanly_with_people_connected() {
    let mut server = Server::with(&[]);
    let mut owner = Person::owner(&server);
    owner.fills([0, 0], 'r');
    agree(&mut [&mut owner]);
    assert!(server.get("/healthz", "").starts_with("HTTP/1.1 200"));
    assert_eq!(["rooms", "entries_total"].map(|name| server.metric(name)), [1, 1]);
    let mut process = server.process.take().unwrap();
    assert!(
        Command::new("sh").args(["-c", &format!("kill -TERM {}", process.id())]).status().unwrap().success()
    );
    assert!(process.wait().unwrap().success());
    assert_eq!(server.data.files(), [server.data.0.join("relay.sqlite")], "one file is the whole backup");
}

#[test]
fn it_serves_a_site_by_its_rules_and_lets_in_only_the_origins_that_it_was_told_of() {
    let site = Folder::new();
    for (name, text) in [
        ("index.html", "<title>Art</title>"),
        ("a.wasm", "code"),
        ("404.html", "Lost"),
        ("_headers", "/*\n  X-All: 1\n/\n  X-Page: 2\n"),
    ] {
        std::fs::write(site.0.join(name), text).unwrap();
    }
    let server =
        Server::with(&["--site", site.0.to_str().unwrap(), "--allow-origin", "https://art.example/"]);

    for (path, headers, wanted, unwanted) in [
        ("/", String::new(), &["x-all: 1", "x-page: 2", "text/html", r#"<meta name="relay""#][..], "gzip"),
        (
            "/a.wasm",
            "Accept-Encoding: br, gzip\r\n".into(),
            &["x-all: 1", "application/wasm", "content-encoding: gzip"],
            "x-page",
        ),
        ("/../relay.sqlite", String::new(), &["404", "Lost"], "SQLite"),
        ("/_headers", String::new(), &["404"], "X-All"),
    ] {
        let response = server.get(path, &headers);
        assert!(
            wanted.iter().all(|part| response.contains(part)) && !response.contains(unwanted),
            "{response}"
        );
    }
    for (origin, is_allowed) in
        [("https://art.example", true), ("https://other.example", false), ("null", false)]
    {
        let mut request = tungstenite::client::IntoClientRequest::into_client_request(format!(
            "ws://127.0.0.1:{}/relay",
            server.port.get().unwrap()
        ))
        .unwrap();
        request.headers_mut().insert("Origin", origin.parse().unwrap());
        assert_eq!(tungstenite::connect(request).is_ok(), is_allowed);
    }
}
