//! Prints the program's table of docs/performance.md. `scripts/bench program` runs it. With an argument, it is one of
//! the floors.

mod comparing;
#[path = "../../support/data.rs"]
mod data;
mod floors;
#[path = "../../support/folder.rs"]
mod folder;
#[path = "../../support/sprite.rs"]
mod sprite;

use folder::Folder;
use pixel_duet_core::document::Document;
use pixel_duet_core::edit::Session;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

fn program() -> PathBuf {
    Path::new(&std::env::var("PROGRAM").expect("PROGRAM names the program")).canonicalize().unwrap()
}

/// The median, in milliseconds, of each of these. They take turns.
fn medians<const COUNT: usize>(rounds: usize, mut work: [&mut dyn FnMut(usize); COUNT]) -> [f64; COUNT] {
    let mut times = [(); COUNT].map(|()| Vec::new());
    for round in 0..rounds {
        for (work, times) in work.iter_mut().zip(&mut times) {
            let began = Instant::now();
            work(round);
            times.push(began.elapsed());
        }
    }
    times.map(|mut times| times.select_nth_unstable(rounds / 2).1.as_secs_f64() * 1000.0)
}

struct Client(Child, BufReader<ChildStdout>);

impl Client {
    fn of(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let mut client = Self(process, output);
        client.ask("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}));
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, message: Value) {
        self.0.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> String {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        line
    }

    fn call(&mut self, name: &str, input: Value) {
        let reply = self.ask("tools/call", json!({"name": name, "arguments": input}));
        assert!(reply.contains("\"isError\":false") && !reply.contains("warnings"), "{reply}");
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

fn row(measure: &str, floor: f64, own: f64, target: &str) {
    println!("| {measure} | {floor:.1} ms | {own:.1} ms | {:.2}× | {target} |", own / floor);
}

fn as_a_server() {
    let folder = Folder::new();
    let start = || Client::of(Command::new(program()).args(["mcp", "--data", "data"]).current_dir(&folder.0));
    let mut client = start();
    (0..1000).for_each(|number| {
        client.call("document", json!({"op": "new", "name": number.to_string(), "size": [32, 32]}))
    });
    let bare = || Client::of(Command::new(std::env::current_exe().unwrap()).arg("bare-server"));
    let [floor, read, list] = medians(
        31,
        [
            &mut |_| bare().call("any", json!({})),
            &mut |_| start().call("read_canvas", json!({})),
            &mut |_| start().call("document", json!({"op": "list"})),
        ],
    );
    row("start to the first result, with 1,000 documents", floor, read, "2×");
    row("the same, where that lists them", floor, list, "");
    client.call("document", json!({"op": "new", "path": "hero.aseprite", "size": [16, 16]}));
    let bytes = std::fs::read(folder.0.join("hero.aseprite")).unwrap();
    let mut draw = |round: usize| {
        client.call(
            "draw_pixel_art",
            json!({"palette": {"k": format!("#{:06x}", round + 1)}, "rows": vec!["k".repeat(16); 16]}),
        )
    };
    let [floor, own] = medians(201, [&mut |_| floors::write_durably(&folder.0, &bytes), &mut draw]);
    row("a 16×16 draw, saved to its file", floor, own, "3×");
}

fn bytes_in(folder: &Folder) -> u64 {
    folder.files().iter().map(|file| file.metadata().unwrap().len()).sum()
}

fn exporting() {
    // Those that the floor can read, under names of their own.
    let (inputs, theirs, ours) = (Folder::new(), Folder::new(), Folder::new());
    std::panic::set_hook(Box::new(|_| ()));
    for (number, path) in
        data::shared_files("", &[".aseprite", ".ase"]).unwrap_or_default().iter().enumerate()
    {
        let opens =
            pixel_duet_core::format::import(&std::fs::read(path).unwrap(), &Default::default(), &|_| ())
                .is_ok();
        if opens && std::panic::catch_unwind(|| floors::export_frames(path, &Folder::new().0)).is_ok() {
            std::fs::copy(path, inputs.0.join(format!("{number}.aseprite"))).unwrap();
        }
    }
    drop(std::panic::take_hook());
    let on = |cores: &str, program: PathBuf, arguments: &[&str], folder: &Folder| {
        let mut command = Command::new("taskset");
        assert!(
            command
                .args(["-c", cores])
                .arg(program)
                .args(arguments)
                .args(inputs.files())
                .current_dir(&folder.0)
                .stderr(Stdio::null())
                .status()
                .unwrap()
                .success()
        );
    };
    let own = |cores| on(cores, program(), &["export", "-o", "{name}-{frame}.png"], &ours);
    let [floor, one, two] = medians(
        3,
        [
            &mut |_| on("0", std::env::current_exe().unwrap(), &["export"], &theirs),
            &mut |_| own("0"),
            &mut |_| own("0,1"),
        ],
    );
    let size = bytes_in(&ours) as f64 / bytes_in(&theirs) as f64;
    row(
        &format!(
            "{} frames of {} sprites to PNG, in {size:.2}× the bytes, on one core",
            ours.files().len(),
            inputs.files().len()
        ),
        floor,
        one,
        "0.5×",
    );
    row("the same on two cores", floor, two, "");
}

/// In MiB, for frames of 256² that all differ.
fn peak_memory(frames: usize) -> f64 {
    let (folder, mut session, mut agent) = (
        Folder::new(),
        Session::alone(Document::new("Art", [0, 0, 255, 255].into())),
        pixel_duet_core::agent::studio::Agent::default(),
    );
    agent.call(&mut session, &[], "document", &json!({"op": "add-frame", "count": frames - 1})).unwrap();
    for frame in 1..=frames {
        agent
            .call(
                &mut session,
                &[],
                "draw_pixel_art",
                &json!({"ops": format!("c #{frame:06x};ellipse 0 0 255 255 f"), "frame": frame}),
            )
            .unwrap();
    }
    let file = sprite::save(session.document());
    std::fs::write(folder.0.join("art.aseprite"), &file).unwrap();
    let mut command = Command::new("taskset");
    command
        .args(["-c", "0"])
        .arg(program())
        .args(["export", "art.aseprite", "-o", "{frame}.png", "--watch"])
        .current_dir(&folder.0);
    let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(process.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    let status = std::fs::read_to_string(format!("/proc/{}/status", process.id())).unwrap();
    process.kill().and_then(|()| process.wait()).unwrap();
    let peak: f64 = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok())
        .unwrap();
    peak / 1024.0
}

/// The floor is a Rust program with an empty `main`.
fn one_small_sheet() {
    let Some(sprites) = data::shared_files("sheets", &["/man.aseprite"]) else { return };
    let folder = Folder::new();
    std::fs::write(folder.0.join("idle.rs"), "fn main() {}").unwrap();
    let run = |command: &mut Command| assert!(command.current_dir(&folder.0).status().unwrap().success());
    run(Command::new("rustc").args(["-O", "idle.rs"]));
    let (program, options) = (program(), ["-b", "--list-tags", "--sheet", "man.png", "--data", "man.json"]);
    let [floor, own] = medians(
        301,
        [&mut |_| run(&mut Command::new(folder.0.join("idle"))), &mut |_| {
            run(Command::new(&program).args(options).arg(&sprites[0]))
        }],
    );
    row("12 frames of 16×24 to a sheet, as a whole process", floor, own, "3×");
}

fn main() {
    let mut arguments = std::env::args().skip(1);
    match arguments.next().as_deref() {
        Some("bare-server") => floors::serve(),
        Some(_) => arguments.for_each(|path| floors::export_frames(path.as_ref(), ".".as_ref())),
        None => {
            println!(
                "\n## The program\n\n| measure | floor | Pixel Duet | ratio | target |\n| --- | --- | --- | --- | --- |"
            );
            as_a_server();
            exporting();
            let [few, many] = [50, 500].map(peak_memory);
            println!(
                "| peak memory for 500 frames of 256² that all differ, to that for 50 | {few:.1} MiB | {many:.1} MiB | {:.2}× | 1.5× |",
                many / few
            );
            one_small_sheet();
            comparing::rows();
        }
    }
}
