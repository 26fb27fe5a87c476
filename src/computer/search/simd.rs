//! Runs code with the widest vector instructions that this processor has. They change no result.

use pulp::Arch;

/// The instructions that were found when it was made.
#[derive(Clone, Copy, Default)]
pub struct Simd(Arch);

impl Simd {
    /// Compiles `work` once for each kind of processor, and runs the one that suits. That covers only what
    /// is inlined into it, so the closure and what it calls are marked `#[inline(always)]`. They use plain
    /// loops, because `array::from_fn` and `map` are not always inlined.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        self.0.dispatch(work)
    }
}
