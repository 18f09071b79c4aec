//! Counts each thread's allocations, so that tests running side by side do not disturb each other.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static HELD_AND_PEAK: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(change: isize) {
    let (held, peak) = HELD_AND_PEAK.get();
    HELD_AND_PEAK.set((held + change, peak.max(held + change)));
}

// SAFETY: every call goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(pointer, layout) }
    }
}

pub fn within_mebibytes<T>(limit: isize, work: impl FnOnce() -> T) -> T {
    HELD_AND_PEAK.set((0, 0));
    let result = work();
    let peak = HELD_AND_PEAK.get().1;
    assert!(peak <= limit << 20, "{} MiB were held at once", peak >> 20);
    result
}

/// What this thread has allocated and not freed.
#[allow(dead_code, reason = "the workspace's tests use it")]
pub fn held_bytes() -> isize {
    HELD_AND_PEAK.get().0
}
