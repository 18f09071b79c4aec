//! Stdio for the MCP library, with the tool calls kept in the order in which they were sent.
//!
//! The library runs each request in a task of its own, so two that come together may reach their handler in either
//! order. Here each call gets its place in the queue as it is read, and its handler later puts the job in that place.

use super::QueuedCall;
use rmcp::RoleServer;
use rmcp::model::{ClientRequest, GetExtensions, JsonRpcMessage};
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{Stdin, Stdout};
use tokio::sync::mpsc;

/// Far over the limit of any field, so that it is the tool which refuses a large one, and says why.
const MAX_MESSAGE_BYTES: usize = 1 << 30;

/// A call's place in the queue. If it is dropped empty, the queue goes on without that call.
#[derive(Clone)]
pub struct QueueSlot(pub mpsc::Sender<QueuedCall>);

/// It ends once stdin has closed and every call has been taken.
pub struct CallQueue {
    places: mpsc::UnboundedReceiver<mpsc::Receiver<QueuedCall>>,
    first: Option<mpsc::Receiver<QueuedCall>>,
    /// Closed when the queue has ended.
    unfinished: mpsc::Receiver<()>,
}

impl CallQueue {
    /// Dropping the future loses no call.
    pub async fn next(&mut self) -> Option<QueuedCall> {
        loop {
            let Some(first) = &mut self.first else {
                self.first = self.places.recv().await;
                if self.first.is_none() {
                    self.unfinished.close();
                    return None;
                }
                continue;
            };
            let job = first.recv().await;
            self.first = None;
            if job.is_some() {
                return job;
            }
        }
    }
}

pub struct OrderedStdio {
    stdio: AsyncRwTransport<RoleServer, Stdin, Stdout>,
    places: Option<mpsc::UnboundedSender<mpsc::Receiver<QueuedCall>>>,
    unfinished: mpsc::Sender<()>,
}

pub fn open() -> (OrderedStdio, CallQueue) {
    let stdio = AsyncRwTransport::new(tokio::io::stdin(), tokio::io::stdout())
        .with_max_line_length(MAX_MESSAGE_BYTES);
    let (sender, places) = mpsc::unbounded_channel();
    let (unfinished, of_queue) = mpsc::channel(1);
    (
        OrderedStdio { stdio, places: Some(sender), unfinished },
        CallQueue { places, first: None, unfinished: of_queue },
    )
}

impl Transport<RoleServer> for OrderedStdio {
    type Error = std::io::Error;

    fn send(
        &mut self,
        item: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = std::io::Result<()>> + Send + 'static {
        self.stdio.send(item)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        let mut message = self.stdio.receive().await;
        match (&mut message, &self.places) {
            // The library cancels what is still unanswered a few seconds after it hears that stdin has closed.
            (None, _) => {
                self.places = None;
                self.unfinished.closed().await;
            }
            (Some(JsonRpcMessage::Request(call)), Some(places))
                if matches!(call.request, ClientRequest::CallToolRequest(_)) =>
            {
                let (place, job) = mpsc::channel(1);
                call.request.extensions_mut().insert(QueueSlot(place));
                places.send(job).ok();
            }
            _ => {}
        }
        message
    }

    async fn close(&mut self) -> std::io::Result<()> {
        self.stdio.close().await
    }
}
