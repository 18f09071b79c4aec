//! Lets async tasks take turns, in the order in which they asked.

use futures::channel::oneshot;
use std::cell::Cell;

/// Holds the end of the latest turn that was asked for.
#[derive(Default)]
pub struct Queue(Cell<Option<oneshot::Receiver<()>>>);

/// The turn lasts until this is dropped.
pub type QueueTurn = oneshot::Sender<()>;

impl Queue {
    /// The place in the queue is taken now, and not when the future is first polled. Await it to its end.
    pub fn turn(&self) -> impl Future<Output = QueueTurn> + use<> {
        let (turn, ended) = oneshot::channel();
        let previous = self.0.replace(Some(ended));
        async move {
            if let Some(previous) = previous {
                previous.await.ok();
            }
            turn
        }
    }
}
