//! Grows the module's memory in large steps.
//!
//! An allocator usually asks for just what it lacks, and V8 answers each growth of a large memory with a full garbage
//! collection. Pages that are never touched cost nothing.

use std::alloc::Layout;
use std::arch::wasm32::{memory_grow, memory_size};
use std::ptr::NonNull;

use talc::base::Talc;
use talc::base::binning::Binning;
use talc::cell::TalcSyncCell;
use talc::source::Source;
use talc::wasm::WasmBinning;

const PAGE_BYTES: usize = 1 << 16;
/// The most that is reserved ahead. More saves collections, but counts against a phone's limit.
const MAX_SPARE_PAGES: usize = 384;

#[global_allocator]
static ALLOCATOR: TalcSyncCell<Stepped, WasmBinning> = TalcSyncCell::new_wasm(Stepped { end: None });

#[derive(Debug)]
struct Stepped {
    /// Of the heap, once there is one.
    end: Option<NonNull<u8>>,
}

// SAFETY: nothing here allocates.
unsafe impl Source for Stepped {
    #[cold]
    fn acquire<B: Binning>(talc: &mut Talc<Self, B>, layout: Layout) -> Result<(), ()> {
        // The extra page holds the allocator's own records.
        let needed = layout.size().div_ceil(PAGE_BYTES) + 1;
        let spare = ((memory_size::<0>() + needed) / 2).min(MAX_SPARE_PAGES);
        let grow = |pages: usize| Some((memory_grow::<0>(pages), pages)).filter(|&(first, _)| first != usize::MAX);
        let (first, pages) = grow(needed + spare).or_else(|| grow(needed)).ok_or(())?;
        let (start, size) = (first * PAGE_BYTES, pages * PAGE_BYTES);
        // SAFETY: the pages are new, so nothing else uses them.
        talc.source.end = match talc.source.end.filter(|end| end.addr().get() == start) {
            Some(end) => Some(unsafe { talc.extend(end, start.saturating_add(size) as *mut u8) }),
            None => unsafe { talc.claim(start as *mut u8, size) },
        };
        Ok(())
    }
}
