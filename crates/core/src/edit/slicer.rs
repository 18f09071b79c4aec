//! Cuts long work into slices, so that the page can show its progress and the person can cancel it.
//!
//! An operation wraps its slow parts in [`Editor::paced`]. When the slice is used up, that returns
//! [`Error::needs_time`], and the operation ends with nothing changed. The caller lets the page paint, and then runs
//! the same operation again. The [`TimeSlicer`] has kept each slow part, so it goes on from where it stopped.

use super::{DocumentEpoch, Editor, Session};
use crate::document::Place;
use crate::error::{Error, Result};
use crate::geometry::Mask;
use futures::FutureExt;
use futures::future::{LocalBoxFuture, MaybeDone, maybe_done};
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// In pixels of work. What fits in the first slice is done before a dialog could be read.
const FIRST_SLICE: u64 = 3 * SLICE;
const SLICE: u64 = 1 << 22;

/// What work starts from: the document and its revision, the person's place and selection, and tiled mode.
pub type WorkInputs = (DocumentEpoch, u64, Place, Option<Rc<Mask>>, bool);

#[derive(Default)]
struct WorkBudget {
    left: Cell<u64>,
    share: Cell<f64>,
}

/// What long work reports to. The default one never stops it.
#[derive(Clone, Default)]
pub struct WorkMeter(Option<Rc<WorkBudget>>);

impl WorkMeter {
    /// Counts pixels of work, with `share` of all of it done. If the slice is spent, waits for the next.
    pub async fn spend(&self, work: u64, share: f64) {
        let Some(gauge) = &self.0 else { return };
        gauge.share.set(share.max(gauge.share.get()));
        gauge.left.set(gauge.left.get().saturating_sub(work));
        std::future::poll_fn(|_| if gauge.left.get() == 0 { Poll::Pending } else { Poll::Ready(()) }).await;
    }

    pub fn is_sliced(&self) -> bool {
        self.0.is_some()
    }

    /// Does all of the work now.
    pub fn at_once<T>(work: impl AsyncFnOnce(&WorkMeter) -> T) -> T {
        let meter = WorkMeter::default();
        let mut work = pin!(work(&meter));
        loop {
            if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                return result;
            }
        }
    }
}

pub fn share(done: usize, count: usize) -> f64 {
    done as f64 / count.max(1) as f64
}

/// Work that stops whenever the gauge has run out.
fn metered<T>(
    gauge: &Rc<WorkBudget>,
    work: impl AsyncFnOnce(&WorkMeter) -> T + 'static,
) -> LocalBoxFuture<'static, T> {
    let meter = WorkMeter(Some(Rc::clone(gauge)));
    async move { work(&meter).await }.boxed_local()
}

/// Work that its owner takes further a slice at a time, such as once in each frame.
pub(super) struct SlicedWork<T> {
    gauge: Rc<WorkBudget>,
    work: LocalBoxFuture<'static, T>,
}

impl<T> SlicedWork<T> {
    pub fn new(work: impl AsyncFnOnce(&WorkMeter) -> T + 'static) -> Self {
        let gauge = Rc::default();
        Self { work: metered(&gauge, work), gauge }
    }

    /// Gives the result once, after which it must not be called again.
    pub fn advance(&mut self) -> Option<T> {
        self.gauge.left.set(SLICE);
        self.work.as_mut().now_or_never()
    }
}

type SlicedFuture = MaybeDone<LocalBoxFuture<'static, Box<dyn Any>>>;

/// The parts of one operation, from one of its runs to the next.
#[derive(Default)]
pub struct TimeSlicer {
    gauge: Rc<WorkBudget>,
    parts: RefCell<Vec<SlicedFuture>>,
    reached: Cell<usize>,
    basis: RefCell<Option<WorkInputs>>,
    restarts: Cell<u32>,
}

impl TimeSlicer {
    /// How much of the work is done, from 0 to 1.
    pub fn share(&self) -> f64 {
        self.gauge.share.get()
    }

    fn begin_slice(&self, basis: WorkInputs) {
        let earlier = self.basis.replace(Some(basis.clone()));
        let slice = if earlier.is_some() { SLICE } else { FIRST_SLICE };
        // After someone else's change it starts again, in longer slices, so that it ends however busy they are.
        if earlier.is_some_and(|earlier| earlier != basis) {
            self.parts.take();
            self.gauge.share.take();
            self.restarts.set(self.restarts.get() + 1);
        }
        self.gauge.left.set(slice.saturating_mul(2_u64.saturating_pow(self.restarts.get())));
        self.reached.take();
    }

    /// Takes the operation's next part further. `None` until it is done.
    fn go_on<T: Clone + 'static>(&self, work: impl AsyncFnOnce(&WorkMeter) -> T + 'static) -> Option<T> {
        let mut parts = self.parts.borrow_mut();
        let index = self.reached.replace(self.reached.get() + 1);
        if index >= parts.len() {
            let erased = metered(&self.gauge, work).map(|result| Box::new(result) as Box<dyn Any>);
            parts.push(maybe_done(erased.boxed_local()));
        }
        let part = parts.get_mut(index)?;
        part.now_or_never()?;
        Pin::new(part).output_mut()?.downcast_ref().cloned()
    }
}

impl Editor {
    /// Runs a long part of an operation: at once, unless the operation is paced.
    pub fn paced<T: Clone + 'static>(
        &self,
        work: impl AsyncFnOnce(&WorkMeter) -> Result<T> + 'static,
    ) -> Result<T> {
        match &self.slicer {
            Some(slicer) => slicer.go_on(work).unwrap_or_else(|| Err(Error::needs_time())),
            None => WorkMeter::at_once(work),
        }
    }
}

impl Session {
    pub fn basis(&self) -> WorkInputs {
        (self.epoch, self.revision(), self.place, self.selection_mask(), self.tiled)
    }

    /// What follows gets one slice, up to its first change: an operation that has changed something cannot be run again.
    pub fn start_slice(&mut self, slicer: &Rc<TimeSlicer>) {
        slicer.begin_slice(self.basis());
        self.editor.slicer = Some(Rc::clone(slicer));
    }

    pub fn stop_slicer(&mut self) {
        self.editor.slicer = None;
    }
}
