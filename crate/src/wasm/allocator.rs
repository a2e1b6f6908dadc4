//! Grows the module's memory in large steps.
//!
//! The standard allocator asks for just what it lacks, and V8 answers each growth of a large memory with a full garbage
//! collection. Pages that are never touched cost nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::arch::wasm32::memory_size;

const PAGE_BYTES: usize = 1 << 16;
/// The most that is reserved ahead. More saves collections, but counts against a phone's limit.
const MAX_SPARE_PAGES: usize = 384;

#[global_allocator]
static ALLOCATOR: Stepped = Stepped;

struct Stepped;

/// If `allocate` has to grow the memory, grows it further and leaves the addition free.
#[inline(never)]
fn with_spare(allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let before = memory_size::<0>();
    let block = allocate();
    let pages = memory_size::<0>();
    if pages > before
        && let Ok(spare) = Layout::from_size_align((pages / 2).min(MAX_SPARE_PAGES) * PAGE_BYTES, 8)
    {
        // SAFETY: a memory that has grown has at least two pages, so the layout is not empty. The block is never used.
        unsafe {
            let reserved = std::hint::black_box(System.alloc(spare));
            if !reserved.is_null() {
                System.dealloc(reserved, spare);
            }
        }
    }
    block
}

// SAFETY: every call goes to `System` with the caller's own arguments.
unsafe impl GlobalAlloc for Stepped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        with_spare(|| unsafe { System.alloc(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        with_spare(|| unsafe { System.realloc(block, layout, size) })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
