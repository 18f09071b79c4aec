//! A PostgreSQL cluster of a test's own, on a free port.

use super::Folder;
use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65_534;

pub struct Postgres {
    folder: Folder,
    pub port: u16,
}

impl Postgres {
    pub fn start() -> Self {
        let (folder, port) =
            (Folder::new(), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port());
        if folder.0.metadata().unwrap().uid() == 0 {
            chown(&folder.0, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let postgres = Self { folder, port };
        assert!(
            postgres.run(
                "initdb",
                &["--pgdata=data", "--auth=trust", "--username=art", "--no-sync", "--no-locale"]
            )
        );
        postgres.restart();
        postgres
    }

    fn run(&self, program: &str, arguments: &[&str]) -> bool {
        let (owner, mut command) = (self.folder.0.metadata().unwrap(), Command::new(program));
        command.args(arguments).current_dir(&self.folder.0).uid(owner.uid()).gid(owner.gid());
        let output = command
            .output()
            .unwrap_or_else(|error| panic!("the tests need PostgreSQL's {program} on PATH: {error}"));
        eprint!("{}", String::from_utf8_lossy(&output.stderr));
        output.status.success()
    }

    /// As after a crash, if it was running.
    pub fn restart(&self) {
        let options = format!("-p {} -h 127.0.0.1 -k ''", self.port);
        assert!(self.run(
            "pg_ctl",
            &["restart", "--pgdata=data", "--mode=immediate", "--wait", "--log=log", "-o", &options]
        ));
    }

    /// Runs a query in a transaction that lasts until the input of the returned process is closed.
    pub fn hold(&self, query: &str) -> Child {
        let mut command = Command::new("psql");
        command.args(["--quiet", "--tuples-only", &self.url()]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut psql = command.spawn().unwrap();
        writeln!(psql.stdin.as_mut().unwrap(), "BEGIN; {query};").unwrap();
        psql.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        psql
    }

    pub fn url(&self) -> String {
        format!("postgres://art@127.0.0.1:{}/postgres", self.port)
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.run("pg_ctl", &["stop", "--pgdata=data", "--mode=immediate", "--wait"]);
    }
}
