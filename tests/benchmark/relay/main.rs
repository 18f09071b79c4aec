//! Prints the relay's tables of docs/performance.md. `scripts/bench relay` runs it.

#[path = "../../support/data.rs"]
mod data;
mod load;
#[path = "../../relay/support/mod.rs"]
mod support;

use load::{Crowd, Rate};
use pixel_duet_core::document::ColorMode;
use pixel_duet_relay::Database;
use support::postgres::Postgres;
use support::server::Server;
use support::{Folder, dice, host, sizes};

const PEOPLE_PER_ROOM: usize = 4;

fn row(cells: &[&str]) {
    println!("| {} |", cells.join(" | "));
}

fn heading(title: &str, cells: &[&str]) {
    println!("\n## {title}\n");
    row(cells);
    row(&vec!["---"; cells.len()]);
}

fn bytes() {
    let server = Server::with(&[]);
    let [stroke, fill] = sizes::of_steps(&server, ColorMode::Rgb);
    heading("Bytes", &["measure", "Pixel Duet", "target"]);
    row(&["a 200-pixel stroke", &stroke.to_string(), "400"]);
    row(&["a 256² fill", &fill.to_string(), "300"]);
    let paths = data::shared_files("games", &[".aseprite", ".ase"]).unwrap_or_default();
    let joins: Vec<_> = paths.iter().map(|path| sizes::of_joining(&server, path)).collect();
    let (files, received) = joins.iter().fold((0, 0), |sum, join| (sum.0 + join.0, sum.1 + join.1));
    let within = joins.iter().filter(|(file, received)| *received <= file * 3 / 2 + 2048).count();
    let result = format!(
        "{within} of {} within the target; {:.2}× the files in all",
        joins.len(),
        received as f64 / files as f64
    );
    row(&["joining each public game sprite", &result, "1.5× the file plus 2 KB"]);
}

/// In KB.
fn memory(server: &Server) -> f64 {
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", server.process.as_ref().unwrap().id())).unwrap();
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse().ok())
        .unwrap()
}

fn measure(name: &str, postgres: Option<&Postgres>, rooms: usize, history: usize) {
    let (url, folder, people) = (postgres.map(Postgres::url), Folder::new(), rooms * PEOPLE_PER_ROOM);
    let flags = ["--max-connections", "20000", "--max-connections-per-address", "20000"]
        .into_iter()
        .chain(url.iter().flat_map(|url| ["--database", url]));
    let mut server = Server::with(&Vec::from_iter(flags));
    let heads = load::fill(&server, rooms, history);
    server.start();
    let before = memory(&server);
    let mut crowd = Crowd::join(&server, &heads, PEOPLE_PER_ROOM);
    let idle = (memory(&server) - before) / people as f64;
    let (steady, flat_out) = (crowd.append(Some(1.0)), crowd.append(None));
    let presence = crowd.show_presence(&server);
    drop((crowd, server));
    let floor = tokio::runtime::Runtime::new().unwrap().block_on(async {
        let database = match &url {
            Some(url) => Database::postgres(url).await,
            None => Database::sqlite(&folder.0.join("floor.sqlite")).await,
        };
        load::bare_inserts(database.unwrap(), rooms).await
    });
    let rate = |Rate { per_second, p99_ms }| format!("{per_second:.0}/s, p99 {p99_ms:.0} ms");
    let ratio = format!("{:.2}×", flat_out.per_second / floor);
    let scale = format!("{people} in {rooms}, {history} entries each");
    row(&[
        name,
        &scale,
        &format!("{floor:.0}/s"),
        &rate(flat_out),
        &ratio,
        &rate(steady),
        &format!("{presence:.0} µs"),
        &format!("{idle:.1} KB"),
    ]);
}

fn main() {
    bytes();
    let columns = [
        "database",
        "connections and rooms",
        "bare inserts",
        "appends, flat out",
        "ratio",
        "one a second from each",
        "CPU to pass on a presence",
        "memory for an idle connection",
    ];
    heading("The relay", &columns);
    for (rooms, history) in [(250, 50), (2500, 500)] {
        measure("SQLite", None, rooms, history);
        measure("PostgreSQL", Some(&Postgres::start()), rooms, history);
    }
}
