//! SQLite or PostgreSQL behind one kind of connection, and the schema. The same SQL serves both.

use super::within;
use futures::future::BoxFuture;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::any::{AnyPoolOptions, install_default_drivers};
use sqlx::pool::PoolOptions;
use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode};
use sqlx::{Any, AnyPool, AssertSqlSafe, ConnectOptions, Connection, Transaction};
use std::path::Path;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(10);
const PING_PATIENCE: Duration = Duration::from_secs(2);

/// Each runs once, in order. One that has been released never changes.
const MIGRATIONS: [&str; 1] = ["
    CREATE TABLE rooms (
        id BYTEA PRIMARY KEY, edit_hash BYTEA NOT NULL, owner_hash BYTEA NOT NULL, stopped BIGINT NOT NULL DEFAULT 0,
        head BIGINT NOT NULL DEFAULT -1, tag BIGINT NOT NULL DEFAULT 0,
        bytes BIGINT NOT NULL DEFAULT 0, weight BIGINT NOT NULL DEFAULT 0);
    CREATE TABLE entries (
        room BYTEA NOT NULL, place BIGINT NOT NULL, previous_tag BIGINT NOT NULL, parcel BYTEA NOT NULL, PRIMARY KEY (room, place));
    CREATE TABLE snapshots (
        room BYTEA NOT NULL, place BIGINT NOT NULL, tag BIGINT NOT NULL, parcel BYTEA NOT NULL, PRIMARY KEY (room, place));
    CREATE TABLE blobs (
        room BYTEA NOT NULL, name BYTEA NOT NULL, used BIGINT NOT NULL, sealed BYTEA NOT NULL, PRIMARY KEY (room, name))"];

pub struct Database {
    pub reading: AnyPool,
    /// For SQLite it has one connection, so writers queue here and not on the file's lock.
    pub writing: AnyPool,
    is_postgres: bool,
}

fn pool(size: u32) -> AnyPoolOptions {
    install_default_drivers();
    AnyPoolOptions::new().max_connections(size).acquire_timeout(PATIENCE)
}

/// For a database across a network, where a connection can die without a sign. A pool would wait on such a one for
/// ever, and so lose its places one by one.
pub(crate) fn dropping_silent<Kind: sqlx::Database>(options: PoolOptions<Kind>) -> PoolOptions<Kind> {
    fn answers<Kind: sqlx::Database>(connection: &mut Kind::Connection) -> BoxFuture<'_, sqlx::Result<bool>> {
        Box::pin(async move { within(PING_PATIENCE, connection.ping()).await.map(|()| true) })
    }
    options
        .test_before_acquire(false)
        .before_acquire(|connection, _| answers::<Kind>(connection))
        .after_release(|connection, _| answers::<Kind>(connection))
}

/// A pool says only that it timed out, and one connection says why.
async fn try_connecting(options: &impl ConnectOptions<Connection: Sized>) -> sqlx::Result<()> {
    options.connect().await?.close().await
}

impl Database {
    pub async fn sqlite(file: &Path) -> sqlx::Result<Self> {
        let file = std::path::absolute(file)?;
        std::fs::create_dir_all(file.parent().unwrap_or(&file))?;
        // A pool for either database takes only a URL. With all of it escaped, no path can be read as a host or a query.
        let url = format!("sqlite:{}", percent_encode(file.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC));
        let options = SqliteConnectOptions::new().filename(file).create_if_missing(true);
        try_connecting(&options.journal_mode(SqliteJournalMode::Wal)).await?;
        // In WAL mode only FULL syncs the log at each commit, and on macOS only a full sync reaches the disk.
        let durable = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON";
        let writing = pool(1).after_connect(move |connection, _| {
            Box::pin(async move { sqlx::raw_sql(durable).execute(connection).await.map(drop) })
        });
        let writing = writing.connect(&url).await?;
        Self { reading: pool(4).connect_lazy(&url)?, writing, is_postgres: false }.migrated().await
    }

    pub async fn postgres(url: &str) -> sqlx::Result<Self> {
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(sqlx::Error::Configuration("its URL must start with postgres://".into()));
        }
        try_connecting(&url.parse::<PgConnectOptions>()?).await?;
        // The server too must give up on a dead connection, whose transaction holds the locks of rooms.
        let impatient = "SET idle_in_transaction_session_timeout = '10s'";
        let writing = dropping_silent(pool(8)).after_connect(move |connection, _| {
            Box::pin(async move { sqlx::raw_sql(impatient).execute(connection).await.map(drop) })
        });
        let reading = dropping_silent(pool(8)).connect_lazy(url)?;
        Self { reading, writing: writing.connect_lazy(url)?, is_postgres: true }.migrated().await
    }

    pub(crate) async fn begin(&self) -> sqlx::Result<Transaction<'static, Any>> {
        self.writing.begin_with(if self.is_postgres { "BEGIN" } else { "BEGIN IMMEDIATE" }).await
    }

    /// Ends a query whose rows no other writer may change before the transaction ends.
    pub(crate) fn locking(&self) -> &'static str {
        if self.is_postgres { " FOR UPDATE" } else { "" }
    }

    async fn migrated(self) -> sqlx::Result<Self> {
        let mut transaction = self.begin().await?;
        if self.is_postgres {
            // Several relays may start at once.
            sqlx::raw_sql("DO 'BEGIN PERFORM pg_advisory_xact_lock(hashtext(''pixel-duet'')); END'")
                .execute(&mut *transaction)
                .await?;
        }
        sqlx::raw_sql("CREATE TABLE IF NOT EXISTS migrations (number BIGINT PRIMARY KEY)")
            .execute(&mut *transaction)
            .await?;
        let (done,): (i64,) =
            sqlx::query_as("SELECT COUNT(*) FROM migrations").fetch_one(&mut *transaction).await?;
        let due = MIGRATIONS
            .get(done as usize..)
            .ok_or_else(|| sqlx::Error::Configuration("it belongs to a newer pixel-duet".into()))?;
        for (sql, number) in due.iter().zip(done + 1..) {
            let sql = sql.replace("BYTEA", if self.is_postgres { "BYTEA" } else { "BLOB" });
            sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut *transaction).await?;
            sqlx::query("INSERT INTO migrations VALUES ($1)").bind(number).execute(&mut *transaction).await?;
            tracing::info!(number, "migrated the database");
        }
        transaction.commit().await?;
        Ok(self)
    }

    pub async fn close(&self) {
        self.reading.close().await;
        self.writing.close().await;
    }
}

/// `($1, $2), ($3, $4)`, counting from `first`.
pub(crate) fn placeholders(first: usize, rows: usize, columns: usize) -> String {
    let row = |row: usize| {
        Vec::from_iter((0..columns).map(|column| format!("${}", first + row * columns + column))).join(", ")
    };
    Vec::from_iter((0..rows).map(|index| format!("({})", row(index)))).join(", ")
}
