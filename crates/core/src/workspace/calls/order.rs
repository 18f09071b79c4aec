//! The order of tool calls. Those on one file run in the order in which they were sent, and those on different files do not
//! wait for each other. A call that may touch any document waits for all before it, and all after it wait for it.

use crate::workspace::queue::QueueTurn;
use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::{Shared, join_all};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

type End = Shared<oneshot::Receiver<()>>;

#[derive(Default)]
pub struct CallOrder {
    /// Of the latest call that may touch any document, and of the latest since then on each path.
    general: RefCell<Option<End>>,
    by_path: RefCell<HashMap<PathBuf, End>>,
}

impl CallOrder {
    /// The place is taken now, and the future must be awaited to its end. With no paths, the call may touch anything.
    pub fn turn(&self, paths: Vec<PathBuf>) -> impl Future<Output = QueueTurn> + use<> {
        let (turn, end) = oneshot::channel();
        let end = end.shared();
        let by_path = &mut *self.by_path.borrow_mut();
        by_path.retain(|_, end| end.clone().now_or_never().is_none());
        let mut earlier = Vec::from_iter(self.general.borrow().clone());
        earlier.extend(paths.iter().filter_map(|path| by_path.get(path).cloned()));
        if paths.is_empty() {
            earlier.extend(by_path.drain().map(|(_, end)| end));
            self.general.replace(Some(end.clone()));
        }
        by_path.extend(paths.into_iter().map(|path| (path, end.clone())));
        join_all(earlier).map(|_| turn)
    }
}
