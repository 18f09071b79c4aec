//! A room in the database: reading it, and every write but an append.

use super::database::placeholders;
use super::{Relay, RelayResult, require};
use futures::TryStreamExt;
use pixel_duet_protocol::{
    self as protocol, BATCH_BYTES, BlobName, Envelope, LogCursor, MAX_BLOBS, Proof, Refusal, RelayMessage,
    RoomId,
};
use sqlx::{Any, AnyConnection, AssertSqlSafe, Transaction, query, query_as};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering::Relaxed;

const NAMES_AT_ONCE: usize = 500;
const MAX_POSITION: u64 = 1 << 53;

/// Who is asking.
#[derive(Clone, Copy)]
pub struct RoomMember {
    pub room: RoomId,
    pub edit_hash: Option<blake3::Hash>,
}

#[derive(Clone)]
pub struct StoredRoom {
    edit_hash: Vec<u8>,
    owner_hash: Vec<u8>,
    is_stopped: bool,
    /// `None` until it has a snapshot.
    pub head: Option<LogCursor>,
    pub bytes: i64,
    /// Rises with each entry, by more for a large one.
    pub weight: i64,
}

impl StoredRoom {
    pub fn may_edit(&self, visitor: &RoomMember) -> bool {
        // This comparison takes constant time.
        visitor.edit_hash.is_some_and(|hash| hash == self.edit_hash[..])
    }

    pub fn ready_head(&self) -> Result<LogCursor, Refusal> {
        self.head.ok_or(Refusal::Missing)
    }
}

pub fn live(room: Option<&StoredRoom>) -> Result<&StoredRoom, Refusal> {
    let room = room.ok_or(Refusal::Missing)?;
    require(!room.is_stopped, Refusal::Stopped).map(|()| room)
}

/// In order of id, so that two relays lock them in the same order.
pub async fn select_rooms(
    connection: &mut AnyConnection,
    ids: &BTreeSet<RoomId>,
    locking: &str,
) -> sqlx::Result<BTreeMap<Vec<u8>, StoredRoom>> {
    let columns = "id, edit_hash, owner_hash, stopped, head, tag, bytes, weight";
    let sql = format!(
        "SELECT {columns} FROM rooms WHERE id IN {} ORDER BY id{locking}",
        placeholders(1, 1, ids.len())
    );
    let rows = ids
        .iter()
        .fold(query_as(AssertSqlSafe(sql)), |query, id| query.bind(id.to_vec()))
        .fetch_all(connection)
        .await?;
    let room =
        |(id, edit_hash, owner_hash, stopped, head, tag, bytes, weight): (_, _, _, i64, i64, i64, _, _)| {
            let head = u64::try_from(head).ok().map(|position| LogCursor { position, tag: tag as u64 });
            (id, StoredRoom { edit_hash, owner_hash, is_stopped: stopped != 0, head, bytes, weight })
        };
    Ok(rows.into_iter().map(room).collect())
}

async fn select_room(connection: &mut AnyConnection, id: RoomId, locking: &str) -> RelayResult<StoredRoom> {
    Ok(live(select_rooms(connection, &[id].into(), locking).await?.get(&id[..]))?.clone())
}

/// Keeps blobs for as long as the log reaches back to this position. Whether the room has them all.
pub async fn use_blobs(
    connection: &mut AnyConnection,
    room: RoomId,
    names: &[BlobName],
    position: u64,
) -> sqlx::Result<bool> {
    let names = Vec::from_iter(BTreeSet::from_iter(names));
    let mut found = 0;
    for names in names.chunks(NAMES_AT_ONCE) {
        let sql = format!(
            "UPDATE blobs SET used = CASE WHEN used < $2 THEN $2 ELSE used END WHERE room = $1 AND name IN {}",
            placeholders(3, 1, names.len())
        );
        let update = query(AssertSqlSafe(sql)).bind(room.to_vec()).bind(position as i64);
        found += names
            .iter()
            .fold(update, |update, name| update.bind(name.to_vec()))
            .execute(&mut *connection)
            .await?
            .rows_affected();
    }
    Ok(found == names.len() as u64)
}

/// The entries after a cursor, as many as make a message. It fails if the log does not go on from there.
async fn select_entries(
    connection: &mut AnyConnection,
    id: RoomId,
    head: LogCursor,
    after: LogCursor,
    most: i64,
) -> RelayResult<Vec<Envelope>> {
    if after == head {
        return Ok(Vec::new());
    }
    let sql = "SELECT place, previous_tag, parcel FROM entries WHERE room = $1 AND place > $2 ORDER BY place LIMIT $3";
    let position = after.position.min(MAX_POSITION) as i64;
    let mut rows =
        query_as::<_, (i64, i64, Vec<u8>)>(sql).bind(id.to_vec()).bind(position).bind(most).fetch(connection);
    let mut entries = Vec::new();
    let mut size = 0;
    while let Some((place, previous_tag, bytes)) = rows.try_next().await?.filter(|_| size < BATCH_BYTES) {
        require(
            !entries.is_empty() || (place, previous_tag as u64) == (position + 1, after.tag),
            Refusal::Astray,
        )?;
        size += bytes.len();
        entries.push(protocol::decode(&bytes).ok_or(Refusal::Failed)?);
    }
    require(!entries.is_empty(), Refusal::Astray)?;
    Ok(entries)
}

impl Relay {
    /// With where the log ends, and whether the visitor may add to it.
    pub(crate) async fn entries(
        &self,
        visitor: &RoomMember,
        after: LogCursor,
    ) -> RelayResult<(Vec<Envelope>, LogCursor, bool)> {
        let mut connection = self.database.reading.acquire().await?;
        let room = select_room(&mut connection, visitor.room, "").await?;
        let head = room.ready_head()?;
        Ok((
            select_entries(&mut connection, visitor.room, head, after, 512).await?,
            head,
            room.may_edit(visitor),
        ))
    }

    pub(crate) async fn snapshot(&self, id: RoomId) -> RelayResult<RelayMessage> {
        let mut connection = self.database.reading.acquire().await?;
        select_room(&mut connection, id, "").await?;
        let sql = "SELECT place, tag, parcel FROM snapshots WHERE room = $1 ORDER BY place DESC LIMIT 1";
        let row: Option<(i64, i64, Vec<u8>)> =
            query_as(sql).bind(id.to_vec()).fetch_optional(&mut *connection).await?;
        let (position, tag, bytes) = row.ok_or(Refusal::Missing)?;
        Ok(RelayMessage::Snapshot(
            LogCursor { position: position as u64, tag: tag as u64 },
            protocol::decode(&bytes).ok_or(Refusal::Failed)?,
        ))
    }

    pub(crate) async fn blobs(&self, id: RoomId, names: &[BlobName]) -> RelayResult<RelayMessage> {
        let mut connection = self.database.reading.acquire().await?;
        let mut blobs = Vec::new();
        let mut size = 0;
        for name in names.iter().take(NAMES_AT_ONCE) {
            let select = query_as("SELECT sealed FROM blobs WHERE room = $1 AND name = $2")
                .bind(id.to_vec())
                .bind(name.to_vec());
            let (sealed,): (Vec<u8>,) =
                select.fetch_optional(&mut *connection).await?.ok_or(Refusal::Astray)?;
            size += sealed.len();
            blobs.push(sealed);
            if size >= BATCH_BYTES {
                break;
            }
        }
        Ok(RelayMessage::Blobs(blobs))
    }

    pub(crate) async fn lacking(&self, id: RoomId, mut names: Vec<BlobName>) -> RelayResult<RelayMessage> {
        require(names.len() <= MAX_BLOBS, Refusal::TooLarge)?;
        let mut held = BTreeSet::<(Vec<u8>,)>::new();
        for names in names.chunks(NAMES_AT_ONCE) {
            let sql = format!(
                "SELECT name FROM blobs WHERE room = $1 AND name IN {}",
                placeholders(2, 1, names.len())
            );
            let select = names.iter().fold(query_as(AssertSqlSafe(sql)).bind(id.to_vec()), |select, name| {
                select.bind(name.to_vec())
            });
            held.extend(select.fetch_all(&self.database.reading).await?);
        }
        names.retain(|name| !held.contains(&(name.to_vec(),)));
        Ok(RelayMessage::Lacking(names))
    }

    async fn edit(&self, visitor: &RoomMember) -> RelayResult<(Transaction<'static, Any>, StoredRoom)> {
        let mut transaction = self.database.begin().await?;
        let room = select_room(&mut transaction, visitor.room, self.database.locking()).await?;
        require(room.may_edit(visitor), Refusal::NotAllowed)?;
        Ok((transaction, room))
    }

    pub(crate) async fn create(&self, visitor: &RoomMember, owner: &Proof, token: &str) -> RelayResult<()> {
        let edit_hash = visitor.edit_hash.ok_or(Refusal::NotAllowed)?;
        require(protocol::may_create(visitor.room, blake3::hash(owner), edit_hash), Refusal::NotAllowed)?;
        let mut transaction = self.database.begin().await?;
        match select_room(&mut transaction, visitor.room, "").await {
            Err(super::Failure::Refused(Refusal::Missing)) => {}
            known => return Ok(require(blake3::hash(owner) == known?.owner_hash[..], Refusal::NotAllowed)?),
        }
        let is_right = |wanted: &String| blake3::hash(wanted.as_bytes()) == blake3::hash(token.as_bytes());
        require(self.limits.room_token.as_ref().is_none_or(is_right), Refusal::NeedsToken)?;
        require(self.metrics.rooms.load(Relaxed) < self.limits.max_rooms, Refusal::RelayFull)?;
        self.ensure_space(1)?;
        let insert =
            query("INSERT INTO rooms (id, edit_hash, owner_hash) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
        let [edit_hash, owner_hash] = [edit_hash, blake3::hash(owner)].map(|hash| hash.as_bytes().to_vec());
        insert
            .bind(visitor.room.to_vec())
            .bind(edit_hash)
            .bind(owner_hash)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        self.metrics.rooms.fetch_add(1, Relaxed);
        Ok(())
    }

    pub(crate) async fn put(&self, visitor: &RoomMember, blobs: Vec<(BlobName, Vec<u8>)>) -> RelayResult<()> {
        require(blobs.len() <= NAMES_AT_ONCE, Refusal::TooLarge)?;
        let (mut transaction, room) = self.edit(visitor).await?;
        let mut added = 0;
        let used = room.head.map_or(-1, |head| head.position as i64);
        for (name, sealed) in blobs {
            let size = (name.len() + sealed.len()) as i64;
            let insert = query("INSERT INTO blobs VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING");
            let insert = insert.bind(visitor.room.to_vec()).bind(name.to_vec()).bind(used).bind(sealed);
            added += size * insert.execute(&mut *transaction).await?.rows_affected() as i64;
        }
        self.account(transaction, visitor.room, &room, room.bytes + added).await
    }

    /// Commits, unless the room has grown past a limit.
    async fn account(
        &self,
        mut transaction: Transaction<'static, Any>,
        id: RoomId,
        room: &StoredRoom,
        bytes: i64,
    ) -> RelayResult<()> {
        if bytes > room.bytes {
            require(bytes <= self.limits.max_room_bytes, Refusal::RoomFull)?;
            self.ensure_space(bytes - room.bytes)?;
        }
        query("UPDATE rooms SET bytes = $2 WHERE id = $1")
            .bind(id.to_vec())
            .bind(bytes)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        self.metrics.stored_bytes.fetch_add(bytes - room.bytes, Relaxed);
        Ok(())
    }

    /// Drops all that only the log up to `start` needs, and commits.
    async fn start_at(
        &self,
        mut transaction: Transaction<'static, Any>,
        id: RoomId,
        room: &StoredRoom,
        start: i64,
    ) -> RelayResult<()> {
        for sql in [
            "DELETE FROM snapshots WHERE room = $1 AND place < $2",
            "DELETE FROM entries WHERE room = $1 AND place <= $2",
            "DELETE FROM blobs WHERE room = $1 AND used < $2",
        ] {
            query(sql).bind(id.to_vec()).bind(start).execute(&mut *transaction).await?;
        }
        let sql = "SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT) FROM (SELECT LENGTH(parcel) AS size FROM entries WHERE room = $1
            UNION ALL SELECT LENGTH(parcel) FROM snapshots WHERE room = $1
            UNION ALL SELECT LENGTH(name) + LENGTH(sealed) FROM blobs WHERE room = $1) AS sizes";
        let (bytes,) = query_as(sql).bind(id.to_vec()).fetch_one(&mut *transaction).await?;
        self.account(transaction, id, room, bytes).await
    }

    /// The room then has this snapshot, the one before it and the log since that. If it is short of space, only this.
    pub(crate) async fn keep(
        &self,
        visitor: &RoomMember,
        mark: LogCursor,
        snapshot: &Envelope,
    ) -> RelayResult<()> {
        let (mut transaction, room) = self.edit(visitor).await?;
        let id = visitor.room;
        select_entries(&mut transaction, id, room.ready_head()?, mark, 1).await?;
        let (latest,): (i64,) = query_as("SELECT MAX(place) FROM snapshots WHERE room = $1")
            .bind(id.to_vec())
            .fetch_one(&mut *transaction)
            .await?;
        let position = mark.position as i64;
        let is_short = room.bytes > self.limits.max_room_bytes / 2;
        if position > latest {
            insert_snapshot(&mut transaction, id, mark, snapshot).await?;
        } else if !is_short {
            return Ok(());
        }
        self.start_at(transaction, id, &room, if is_short { position.max(latest) } else { latest }).await
    }

    pub(crate) async fn replace(
        &self,
        visitor: &RoomMember,
        head: Option<LogCursor>,
        mark: LogCursor,
        snapshot: &Envelope,
    ) -> RelayResult<()> {
        let (mut transaction, room) = self.edit(visitor).await?;
        let id = visitor.room;
        require(room.head == head, Refusal::Astray)?;
        require(
            mark.position < MAX_POSITION / 2 && head.is_none_or(|head| head.position < mark.position),
            Refusal::Malformed,
        )?;
        insert_snapshot(&mut transaction, id, mark, snapshot).await?;
        let update = query("UPDATE rooms SET head = $2, tag = $3 WHERE id = $1").bind(id.to_vec());
        update.bind(mark.position as i64).bind(mark.tag as i64).execute(&mut *transaction).await?;
        self.tell_peer_relays(&mut transaction, vec![id]).await?;
        self.start_at(transaction, id, &room, mark.position as i64).await?;
        self.hub.wake(id);
        Ok(())
    }

    /// An empty row stays, so that replicas can tell a stopped room from a lost one.
    pub(crate) async fn stop_room(&self, visitor: &RoomMember, owner: &Proof) -> RelayResult<()> {
        let (mut transaction, room) = self.edit(visitor).await?;
        let id = visitor.room;
        require(blake3::hash(owner) == room.owner_hash[..], Refusal::NotAllowed)?;
        query("UPDATE rooms SET stopped = 1 WHERE id = $1")
            .bind(id.to_vec())
            .execute(&mut *transaction)
            .await?;
        self.tell_peer_relays(&mut transaction, vec![id]).await?;
        self.start_at(transaction, id, &room, i64::MAX).await?;
        self.metrics.rooms.fetch_sub(1, Relaxed);
        self.hub.wake(id);
        Ok(())
    }
}

async fn insert_snapshot(
    connection: &mut AnyConnection,
    id: RoomId,
    mark: LogCursor,
    snapshot: &Envelope,
) -> RelayResult<()> {
    require(snapshot.blobs.len() <= MAX_BLOBS, Refusal::TooLarge)?;
    require(use_blobs(connection, id, &snapshot.blobs, mark.position).await?, Refusal::Failed)?;
    let insert =
        query("INSERT INTO snapshots VALUES ($1, $2, $3, $4)").bind(id.to_vec()).bind(mark.position as i64);
    insert.bind(mark.tag as i64).bind(protocol::encode(snapshot)).execute(connection).await?;
    Ok(())
}
