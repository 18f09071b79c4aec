//! Appends. All that have come in during one commit go into the next, in a few statements for all their rooms.

use super::database::placeholders;
use super::hub::RoomEvent;
use super::rooms::{RoomMember, StoredRoom, live, select_rooms, use_blobs};
use super::{Failure, QUERY_PATIENCE, Relay, require, within};
use pixel_duet_protocol::{
    self as protocol, Envelope, LogCursor, MAX_BATCH, MAX_BLOBS, Refusal, RelayMessage, RoomId,
};
use sqlx::{AnyConnection, AssertSqlSafe, query};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use tokio::sync::{mpsc, oneshot};

/// So many rooms' ids fit in one notification.
const MAX_GROUP: usize = 256;
const ROWS_AT_ONCE: usize = 256;
/// A snapshot is wanted each time that a room's weight passes a multiple of this.
const SNAPSHOT_WEIGHT: i64 = 256;
/// An entry weighs 1, and 1 more for so many bytes.
const BYTES_PER_WEIGHT: usize = 8 << 10;
const WEIGHT_OF_BLOB: usize = 16;

pub struct AppendJob {
    visitor: RoomMember,
    envelopes: Vec<Envelope>,
    answer: oneshot::Sender<Result<RelayMessage, Refusal>>,
}

/// Where a job's entries have gone.
struct AppendedEntries {
    after: LogCursor,
    head: LogCursor,
    bytes: i64,
    wants_snapshot: bool,
}

/// A room, a position, the tag before it, and an envelope.
type Row = (RoomId, i64, i64, Vec<u8>);

impl Relay {
    /// Returns once the entries are durable.
    pub(crate) async fn append(
        &self,
        visitor: RoomMember,
        envelopes: Vec<Envelope>,
    ) -> Result<RelayMessage, Refusal> {
        require(!envelopes.is_empty(), Refusal::Malformed)?;
        require(
            envelopes.len() <= MAX_BATCH
                && envelopes.iter().all(|envelope| envelope.blobs.len() <= MAX_BLOBS),
            Refusal::TooLarge,
        )?;
        require(visitor.edit_hash.is_some(), Refusal::NotAllowed)?;
        let (answer, answered) = oneshot::channel();
        self.appends.send(AppendJob { visitor, envelopes, answer }).map_err(|_| Refusal::Failed)?;
        answered.await.unwrap_or(Err(Refusal::Failed))
    }

    pub(crate) async fn commit_in_groups(self: Arc<Self>, mut jobs: mpsc::UnboundedReceiver<AppendJob>) {
        let mut group = Vec::new();
        while jobs.recv_many(&mut group, MAX_GROUP).await > 0 {
            let outcomes = within(QUERY_PATIENCE, self.commit(&group)).await.unwrap_or_else(|error| {
                // The commit may have gone through all the same.
                group.iter().for_each(|job| self.hub.wake(job.visitor.room));
                let refusal = Failure::from(error).refusal();
                group.iter().map(|_| Err(refusal)).collect()
            });
            for (AppendJob { visitor, envelopes, answer }, outcome) in group.drain(..).zip(outcomes) {
                let passed_on = |AppendedEntries { after, head, bytes, wants_snapshot }| {
                    self.metrics.entries.fetch_add(envelopes.len() as i64, Relaxed);
                    self.metrics.stored_bytes.fetch_add(bytes, Relaxed);
                    let frame = protocol::encode(&RelayMessage::Entries {
                        after,
                        entries: envelopes,
                        is_latest: true,
                    })
                    .into();
                    self.hub.tell(visitor.room, RoomEvent::Entries { after, head, frame });
                    RelayMessage::Appended { wants_snapshot }
                };
                answer.send(outcome.map(passed_on)).ok();
            }
        }
    }

    async fn commit(&self, group: &[AppendJob]) -> sqlx::Result<Vec<Result<AppendedEntries, Refusal>>> {
        let mut transaction = self.database.begin().await?;
        let ids: BTreeSet<RoomId> = group.iter().map(|job| job.visitor.room).collect();
        let mut rooms = select_rooms(&mut transaction, &ids, self.database.locking()).await?;
        let (mut rows, mut outcomes, mut grown) = (Vec::new(), Vec::new(), BTreeMap::new());
        for job in group {
            let id = job.visitor.room;
            let mut outcome = self.place(job, rooms.get(&id[..]));
            if let Ok((placed, ..)) = &outcome {
                let names: Vec<_> =
                    job.envelopes.iter().flat_map(|envelope| envelope.blobs.iter().copied()).collect();
                if !use_blobs(&mut transaction, id, &names, placed.head.position).await? {
                    outcome = Err(Refusal::Failed);
                }
            }
            outcomes.push(outcome.map(|(placed, room, own_rows)| {
                rows.extend(own_rows);
                rooms.insert(id.to_vec(), room.clone());
                grown.insert(id, (placed.head, room));
                placed
            }));
        }
        if !rows.is_empty() {
            write(&mut transaction, rows, &grown).await?;
            self.tell_peer_relays(&mut transaction, grown.into_keys().collect()).await?;
            transaction.commit().await?;
            self.metrics.commits.fetch_add(1, Relaxed);
        }
        Ok(outcomes)
    }

    /// With the room as it then is.
    fn place(
        &self,
        AppendJob { visitor, envelopes, .. }: &AppendJob,
        room: Option<&StoredRoom>,
    ) -> Result<(AppendedEntries, StoredRoom, Vec<Row>), Refusal> {
        let before = live(room)?;
        require(before.may_edit(visitor), Refusal::NotAllowed)?;
        let after = before.ready_head()?;
        let mut room = before.clone();
        let mut head = after;
        let mut rows = Vec::new();
        for envelope in envelopes {
            let previous = head;
            let bytes = protocol::encode(envelope);
            head = envelope.mark_after(previous);
            room.bytes += bytes.len() as i64;
            room.weight +=
                (1 + bytes.len() / BYTES_PER_WEIGHT + envelope.blobs.len() * WEIGHT_OF_BLOB) as i64;
            rows.push((visitor.room, head.position as i64, previous.tag as i64, bytes));
        }
        room.head = Some(head);
        require(room.bytes <= self.limits.max_room_bytes / 4 * 3, Refusal::RoomFull)?;
        let bytes = room.bytes - before.bytes;
        self.ensure_space(bytes)?;
        Ok((
            AppendedEntries {
                after,
                head,
                bytes,
                wants_snapshot: room.weight / SNAPSHOT_WEIGHT > before.weight / SNAPSHOT_WEIGHT,
            },
            room,
            rows,
        ))
    }
}

async fn write(
    connection: &mut AnyConnection,
    mut rows: Vec<Row>,
    rooms: &BTreeMap<RoomId, (LogCursor, StoredRoom)>,
) -> sqlx::Result<()> {
    while !rows.is_empty() {
        let some: Vec<Row> = rows.drain(..rows.len().min(ROWS_AT_ONCE)).collect();
        let insert =
            query(AssertSqlSafe(format!("INSERT INTO entries VALUES {}", placeholders(1, some.len(), 4))));
        let insert = some.into_iter().fold(insert, |insert, (room, place, tag, envelope)| {
            insert.bind(room.to_vec()).bind(place).bind(tag).bind(envelope)
        });
        insert.execute(&mut *connection).await?;
    }
    let sql = format!(
        "UPDATE rooms SET head = fresh.column2, tag = fresh.column3, bytes = fresh.column4, weight = fresh.column5
        FROM (VALUES {}) AS fresh WHERE rooms.id = fresh.column1",
        placeholders(1, rooms.len(), 5)
    );
    let update = rooms.iter().fold(query(AssertSqlSafe(sql)), |update, (id, (head, room))| {
        update
            .bind(id.to_vec())
            .bind(head.position as i64)
            .bind(head.tag as i64)
            .bind(room.bytes)
            .bind(room.weight)
    });
    update.execute(connection).await.map(drop)
}
