//! What `mcp` and `open` have in common as native shells of the core's [`Workspace`].

use crate::sqlite_host::SqliteHost;
use futures::future::LocalBoxFuture;
use pixel_duet_core::document::exchange::{ImportOptions, Imported};
use pixel_duet_core::format::Progress;
use pixel_duet_core::workspace::{Codecs, Workspace};
use std::rc::Rc;
use std::time::Duration;
use tokio::task::{LocalSet, spawn_local};

/// The core's codecs, and those for photos.
pub struct NativeCodecs;

impl Codecs for NativeCodecs {
    fn import<'a>(
        &self,
        bytes: &'a [u8],
        options: ImportOptions,
        _: Progress<'a>,
    ) -> LocalBoxFuture<'a, pixel_duet_core::error::Result<Imported>> {
        Box::pin(async move { crate::files::decode(bytes, &options) })
    }
}

/// The workspace stays on this thread. Sockets and the protocol have another, so that long work here holds none up.
pub fn run(work: impl Future<Output = Result<(), String>>) -> Result<(), String> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .map_err(|error| format!("cannot start: {error}"))?;
    let result = LocalSet::new().block_on(&runtime, work);
    // A read of stdin cannot be interrupted.
    runtime.shutdown_background();
    result
}

/// Has the workspace look at the files, and for other programs' changes to the library.
pub fn keep_polling(workspace: Workspace, host: Rc<SqliteHost>, pause: Duration) {
    spawn_local(async move {
        loop {
            tokio::time::timeout(pause, host.announced.notified()).await.ok();
            workspace.poll().await;
        }
    });
}

/// It fails if work is still not saved.
pub async fn close(workspace: &Workspace) -> Result<(), String> {
    let unsaved = workspace.close().await;
    if unsaved.is_empty() { Ok(()) } else { Err(unsaved.join("\npixel-duet: ")) }
}
