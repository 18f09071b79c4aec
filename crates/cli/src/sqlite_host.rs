//! The program's [`Host`]: documents in SQLite, which several programs may have open. Every request is done before it
//! returns.
//!
//! Programs in different projects share one database, and each lists only its own root's documents: those that were made
//! or joined there, and those whose file lies under it. A document with neither root nor file is listed everywhere.

use super::root::Root;
use pixel_duet_core::edit::change::TAB_BITS;
use pixel_duet_core::error;
use pixel_duet_core::error::Result;
use pixel_duet_core::replica::{HeadAndSummary, Host, Log, Records, StoredHead, Swap, Task};
use pixel_duet_core::workspace::{Files, KeyValueStore, StoreScope};
use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::File;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, SystemTime};
use tokio::sync::Notify;

const VERSION: i64 = 1;
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS heads (document TEXT PRIMARY KEY, token TEXT NOT NULL, json TEXT);
    CREATE TABLE IF NOT EXISTS cards (document TEXT PRIMARY KEY, json TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS records (document TEXT, key TEXT, bytes BLOB NOT NULL, PRIMARY KEY (document, key));
    CREATE TABLE IF NOT EXISTS log (position INTEGER PRIMARY KEY AUTOINCREMENT, document TEXT NOT NULL, bytes BLOB NOT NULL);
    CREATE INDEX IF NOT EXISTS log_by_document ON log (document, position);
    CREATE TABLE IF NOT EXISTS facts (key TEXT PRIMARY KEY, json TEXT NOT NULL);
    INSERT OR IGNORE INTO facts VALUES ('device', random() >> 24 & 1099511627775);
    PRAGMA user_version = 1;";

pub struct SqliteHost {
    connection: RefCell<Connection>,
    root: PathBuf,
    reaches_files: bool,
    /// Says that the workspace has written something, so that it is worth polling.
    pub announced: Notify,
}

/// The lock lasts until the file is dropped, or the program ends.
pub fn try_to_hold(path: &Path) -> Option<File> {
    File::create(path).ok().filter(|file| file.try_lock().is_ok())
}

fn head_of(row: &Row) -> rusqlite::Result<StoredHead> {
    Ok(StoredHead { document: row.get(0)?, token: row.get(1)?, json: row.get(2)? })
}

fn read_head(connection: &Connection, document: &str) -> rusqlite::Result<Option<StoredHead>> {
    connection
        .prepare_cached("SELECT document, token, json FROM heads WHERE document = ?")?
        .query_row([document], head_of)
        .optional()
}

fn put_summary(connection: &Connection, document: &str, summary: Option<String>) -> rusqlite::Result<()> {
    summary
        .map_or(Ok(0), |summary| {
            connection.prepare_cached("REPLACE INTO cards VALUES (?, ?)")?.execute([document, &summary])
        })
        .map(drop)
}

fn read_fact(connection: &Connection, key: &str) -> rusqlite::Result<Option<String>> {
    connection
        .prepare_cached("SELECT json FROM facts WHERE key = ?")?
        .query_row([key], |row| row.get(0))
        .optional()
}

fn parsed<T: DeserializeOwned>(json: Option<String>) -> Option<T> {
    serde_json::from_str(&json?).ok()
}

fn write_fact(connection: &Connection, key: &str, json: &str) -> rusqlite::Result<()> {
    connection.execute("REPLACE INTO facts VALUES (?, ?)", [key, json]).map(drop)
}

fn add_root(connection: &Connection, document: &str, root: &Path) -> rusqlite::Result<()> {
    let key = format!("roots {document}");
    let mut roots: BTreeSet<String> = parsed(read_fact(connection, &key)?).unwrap_or_default();
    roots.insert(root.to_string_lossy().into());
    write_fact(connection, &key, &serde_json::json!(roots).to_string())
}

fn storage_failure(cause: rusqlite::Error) -> error::Error {
    error!(StorageFailed, "The library's storage failed: {cause}.")
}

/// The library holds the art and the secrets of links, so it is for this user alone. SQLite gives the files that it makes
/// beside a database the database's permissions.
#[cfg(unix)]
fn make_private(database: &Path) -> std::io::Result<()> {
    use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
    File::options().append(true).create(true).mode(0o600).open(database)?;
    for ending in ["sqlite", "sqlite-wal", "sqlite-shm"] {
        // The last two may not be there, and some file systems have no permissions.
        std::fs::set_permissions(database.with_extension(ending), PermissionsExt::from_mode(0o600)).ok();
    }
    Ok(())
}

/// The user's data folder is private already.
#[cfg(not(unix))]
fn make_private(_: &Path) -> std::io::Result<()> {
    Ok(())
}

fn clamped(position: u64) -> i64 {
    position.try_into().unwrap_or(i64::MAX)
}

impl SqliteHost {
    pub fn open(folder: &Path, root: &Root) -> std::result::Result<Self, String> {
        let path = folder.join("library.sqlite");
        let open = || -> std::result::Result<Connection, Box<dyn std::error::Error>> {
            std::fs::create_dir_all(folder)?;
            // SQLite does not wait for others while it turns to WAL, so programs that start at once take turns.
            let turn = File::create(folder.join("starting.lock"))?;
            turn.lock()?;
            make_private(&path)?;
            let connection = Connection::open(&path)?;
            // On macOS a plain sync leaves the data in the disk's cache.
            connection.pragma_update(None, "fullfsync", true)?;
            connection.busy_timeout(Duration::from_secs(30))?;
            match connection.pragma_query_value(None, "user_version", |row| row.get(0))? {
                0 => connection
                    .execute_batch(&format!("PRAGMA journal_mode = WAL; BEGIN; {SCHEMA} COMMIT;"))?,
                VERSION => {}
                _ => return Err("it belongs to a newer pixel-duet".into()),
            }
            Ok(connection)
        };
        let connection =
            RefCell::new(open().map_err(|error| format!("cannot open {}: {error}", path.display()))?);
        let reaches_files = root.ensure_reachable().is_ok();
        Ok(Self { connection, root: root.path.clone(), reaches_files, announced: Notify::new() })
    }

    /// The first that no running program holds. It owns an undo stack.
    pub fn take_client_id(&self, folder: &Path) -> (u64, Option<File>) {
        let (tab, lock) = (0..1 << TAB_BITS)
            .find_map(|tab| Some((tab, try_to_hold(&folder.join(format!("seat-{tab}.lock")))?)))
            .unzip();
        (self.fact::<u64>("device").unwrap_or_default() << TAB_BITS | tab.unwrap_or_default(), lock)
    }

    pub fn fact<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        <dyn KeyValueStore>::get(self, key)
    }

    pub fn note(&self, key: &str, fact: &impl Serialize) {
        <dyn KeyValueStore>::set(self, key, fact);
    }

    /// For a document that another root may have stored first, and whose link this one has been given too.
    pub fn add_to_root(&self, document: &str) -> Result<()> {
        self.transact(TransactionBehavior::Immediate, "FULL", |connection| {
            add_root(connection, document, &self.root)
        })
    }

    fn is_in_root(&self, roots: Option<Vec<String>>, file: Option<PathBuf>) -> bool {
        match (roots, file) {
            (None, None) => true,
            (roots, file) => {
                roots.is_some_and(|roots| roots.iter().any(|root| *root == self.root.to_string_lossy()))
                    || file.is_some_and(|file| self.reaches_files && file.starts_with(&self.root))
            }
        }
    }

    fn transact<T>(
        &self,
        behavior: TransactionBehavior,
        durability: &str,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let connection = &mut *self.connection.borrow_mut();
        let done = connection.pragma_update(None, "synchronous", durability).and_then(|()| {
            let transaction = connection.transaction_with_behavior(behavior)?;
            work(&transaction).and_then(|value| transaction.commit().map(|()| value))
        });
        done.map_err(storage_failure)
    }

    fn reading<T: 'static>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Task<Result<T>> {
        Box::pin(std::future::ready(self.transact(TransactionBehavior::Deferred, "FULL", work)))
    }

    fn writing<T: 'static>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Task<Result<T>> {
        Box::pin(std::future::ready(self.transact(TransactionBehavior::Immediate, "FULL", work)))
    }
}

/// The program has no tabs, so there is one scope.
impl KeyValueStore for SqliteHost {
    fn read_json(&self, _: StoreScope, key: &str) -> Result<Option<String>> {
        read_fact(&self.connection.borrow(), key).map_err(storage_failure)
    }

    /// It waits for no disk.
    fn write_json(&self, _: StoreScope, key: &str, json: &str) {
        self.transact(TransactionBehavior::Immediate, "NORMAL", |connection| {
            write_fact(connection, key, json)
        })
        .ok();
    }
}

impl Host for SqliteHost {
    fn now(&self) -> u64 {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
    }

    fn random(&self) -> u64 {
        getrandom::u64().expect("every system that runs this has a source of randomness")
    }

    fn pause(&self, milliseconds: u32) -> Task<()> {
        match milliseconds {
            0 => Box::pin(async {}),
            _ => Box::pin(tokio::time::sleep(Duration::from_millis(milliseconds.into()))),
        }
    }

    /// Other programs find out when they next look.
    fn announce(&self, _: &str) {
        self.announced.notify_one();
    }

    fn append(&self, document: &str, entries: Vec<Rc<[u8]>>, summary: Option<String>) -> Task<Result<()>> {
        self.writing(|connection| {
            for entry in entries {
                connection
                    .prepare_cached("INSERT INTO log (document, bytes) VALUES (?, ?)")?
                    .execute(params![document, &entry[..]])?;
            }
            put_summary(connection, document, summary)
        })
    }

    fn swap(
        &self,
        Swap { previous, head, summary, puts, deletes, forget_until }: Swap,
    ) -> Task<Result<bool>> {
        self.writing(|connection| {
            let document = &head.document;
            if read_head(connection, document)?.map(|head| head.token) != previous {
                return Ok(false);
            }
            if previous.is_none() {
                add_root(connection, document, &self.root)?;
            }
            connection
                .execute("REPLACE INTO heads VALUES (?, ?, ?)", params![document, head.token, head.json])?;
            for key in deletes {
                connection
                    .prepare_cached("DELETE FROM records WHERE document = ? AND key = ?")?
                    .execute([document, &key])?;
            }
            for (key, bytes) in puts {
                connection
                    .prepare_cached("REPLACE INTO records VALUES (?, ?, ?)")?
                    .execute(params![document, key, bytes])?;
            }
            connection.execute(
                "DELETE FROM log WHERE document = ? AND position <= ?",
                params![document, clamped(forget_until)],
            )?;
            put_summary(connection, document, summary).map(|()| true)
        })
    }

    fn read_log(&self, document: &str, positions: Option<RangeInclusive<u64>>) -> Task<Result<Log>> {
        self.reading(|connection| {
            let (first, last) = positions.map_or((1, 0), RangeInclusive::into_inner);
            let mut select = connection.prepare_cached("SELECT position, bytes FROM log WHERE document = ? AND position BETWEEN ? AND ? ORDER BY position")?;
            let entries = select.query_map(params![document, clamped(first), clamped(last)], |row| Ok((row.get::<_, i64>(0)? as u64, row.get(1)?)))?;
            Ok(Log { entries: entries.collect::<rusqlite::Result<_>>()?, head: read_head(connection, document)? })
        })
    }

    fn read(&self, document: &str, keys: Option<Vec<String>>) -> Task<Result<Records>> {
        let record = |row: &Row| Ok((row.get(0)?, row.get(1)?));
        self.reading(|connection| {
            let Some(keys) = keys else {
                return connection
                    .prepare("SELECT key, bytes FROM records WHERE document = ?")?
                    .query_map([document], record)?
                    .collect();
            };
            let mut select =
                connection.prepare_cached("SELECT key, bytes FROM records WHERE document = ? AND key = ?")?;
            keys.iter()
                .filter_map(|key| select.query_row([document, key], record).optional().transpose())
                .collect()
        })
    }

    fn list(&self) -> Task<Result<Vec<HeadAndSummary>>> {
        // Nothing here shows a thumbnail, and they are nearly all of a summary.
        let sql = "SELECT document, token, heads.json, json_remove(cards.json, '$.thumbnail'), roots.json, paths.json
            FROM heads LEFT JOIN cards USING (document)
            LEFT JOIN facts AS roots ON roots.key = 'roots ' || document
            LEFT JOIN facts AS paths ON paths.key = 'path ' || document";
        let own = |row: &Row| match self.is_in_root(parsed(row.get(4)?), parsed(row.get(5)?)) {
            true => Ok(Some((head_of(row)?, row.get(3)?))),
            false => Ok(None),
        };
        self.reading(|connection| {
            connection.prepare(sql)?.query_map([], own)?.filter_map(|row| row.transpose()).collect()
        })
    }

    fn delete(&self, document: &str) -> Task<Result<()>> {
        self.writing(|connection| {
            for table in ["records", "log", "cards"] {
                connection.execute(&format!("DELETE FROM {table} WHERE document = ?"), [document])?;
            }
            connection
                .execute("REPLACE INTO heads VALUES (?, ?, NULL)", [document, &self.random().to_string()])
                .map(drop)
        })
    }
}
