//! `pixel-duet serve` as a process.

use super::Folder;
use std::cell::Cell;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::rc::Rc;

pub fn program() -> String {
    std::env::var("PROGRAM")
        .ok()
        .or(option_env!("CARGO_BIN_EXE_pixel-duet").map(String::from))
        .expect("PROGRAM names the program")
}

pub struct Server {
    pub data: Folder,
    logs: Folder,
    pub flags: Vec<String>,
    /// No file can grow past this many blocks, as on a full disk.
    pub most_blocks: Option<u32>,
    pub most_open_files: Option<u32>,
    /// `None` while it is down. It takes a free one at each start, which nobody else can have taken meanwhile.
    pub port: Rc<Cell<Option<u16>>>,
    pub process: Option<Child>,
}

impl Server {
    pub fn with(flags: &[&str]) -> Self {
        let flags = flags.iter().map(|flag| (*flag).into()).collect();
        let mut server = Self {
            data: Folder::new(),
            logs: Folder::new(),
            flags,
            most_blocks: None,
            most_open_files: None,
            port: Rc::default(),
            process: None,
        };
        server.start();
        server
    }

    pub fn start(&mut self) {
        self.kill();
        let limit =
            self.most_blocks.map_or(String::new(), |blocks| format!("trap '' XFSZ; ulimit -f {blocks}; "));
        let limit =
            limit + &self.most_open_files.map_or(String::new(), |files| format!("ulimit -n {files}; "));
        let log = std::fs::File::options().create(true).append(true).open(self.logs.0.join("log")).unwrap();
        let mut command = Command::new("sh");
        command
            .args(["-c", &format!("{limit}exec \"$@\""), "sh", &program(), "serve", "--port", "0", "--data"])
            .arg(&self.data.0);
        let (mut process, mut line) =
            (command.args(&self.flags).stdout(Stdio::piped()).stderr(log).spawn().unwrap(), String::new());
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        self.process = Some(process);
        let port = line
            .trim()
            .strip_prefix("Pixel Duet is at http://localhost:")
            .unwrap_or_else(|| panic!("it did not start: {}", self.log()));
        self.port.set(Some(port.trim_end_matches('/').parse().unwrap()));
    }

    /// With SIGKILL.
    pub fn kill(&mut self) {
        self.port.set(None);
        if let Some(mut process) = self.process.take() {
            process.kill().and_then(|()| process.wait()).unwrap();
        }
    }

    pub fn backup(&mut self) -> Folder {
        let backup = Folder::new();
        self.kill();
        backup.copy_from(&self.data);
        self.start();
        backup
    }

    pub fn restore(&mut self, backup: &Folder) {
        self.kill();
        self.data.copy_from(backup);
        self.start();
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.logs.0.join("log")).unwrap()
    }

    /// The whole response, its head too.
    pub fn get(&self, path: &str, headers: &str) -> String {
        let (mut stream, mut response) =
            (TcpStream::connect(("127.0.0.1", self.port.get().unwrap())).unwrap(), Vec::new());
        stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n{headers}\r\n")
            .unwrap();
        stream.read_to_end(&mut response).unwrap();
        String::from_utf8_lossy(&response).into()
    }

    pub fn metric(&self, name: &str) -> u64 {
        let (text, start) = (self.get("/metrics", ""), format!("pixel_duet_{name} "));
        text.lines().find_map(|line| line.strip_prefix(&start)).map_or(0, |value| value.parse().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}
