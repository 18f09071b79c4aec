//! Real WebSockets, moved along by the test's own loop.

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::{FutureExt, StreamExt};
use pixel_duet_core::sharing::{Network, Socket};
use std::cell::{Cell, RefCell};
use std::io::ErrorKind;
use std::net::TcpStream;
use std::rc::Rc;
use tungstenite::{Error, Message, WebSocket};

type Open = (WebSocket<TcpStream>, UnboundedReceiver<Vec<u8>>, UnboundedSender<Vec<u8>>);

#[derive(Default)]
pub struct Sockets {
    pub port: Rc<Cell<Option<u16>>>,
    pub is_cut: Cell<bool>,
    pub sent: Cell<usize>,
    pub received: Cell<usize>,
    open: RefCell<Vec<Open>>,
}

fn is_waiting(error: &Error) -> bool {
    matches!(error, Error::Io(error) if error.kind() == ErrorKind::WouldBlock)
}

impl Network for Sockets {
    fn connect(&self) -> Socket {
        let ((outgoing, to_send), (received, incoming)) = (unbounded(), unbounded());
        let connect = |port| {
            tungstenite::client(
                format!("ws://127.0.0.1:{port}/relay"),
                TcpStream::connect(("127.0.0.1", port)).ok()?,
            )
            .ok()
        };
        if let Some((socket, _)) = self.port.get().filter(|_| !self.is_cut.get()).and_then(connect) {
            socket.get_ref().set_nonblocking(true).and(socket.get_ref().set_nodelay(true)).unwrap();
            self.open.borrow_mut().push((socket, to_send, received));
        }
        Socket { outgoing, incoming }
    }
}

impl Sockets {
    pub fn to(port: &Rc<Cell<Option<u16>>>) -> Self {
        Self { port: Rc::clone(port), ..Self::default() }
    }

    pub fn pump(&self) {
        self.open.borrow_mut().retain_mut(|(socket, to_send, received)| {
            while let Some(next) = to_send.next().now_or_never().filter(|_| !self.is_cut.get()) {
                let Some(bytes) = next else { return false };
                self.sent.update(|sent| sent + bytes.len());
                socket.write(Message::binary(bytes)).ok();
            }
            socket.flush().ok();
            loop {
                match socket.read() {
                    _ if self.is_cut.get() => return false,
                    Ok(Message::Binary(bytes)) => {
                        self.received.update(|received| received + bytes.len());
                        received.unbounded_send(bytes.into()).ok();
                    }
                    Ok(_) => {}
                    Err(error) => return is_waiting(&error),
                }
            }
        });
    }
}
