//! Where parsing and SQLite run, so that the async threads are always free to hear answers.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Runs `work` on a pool with a thread per core, which also bounds how much is being parsed at once.
/// A panic in `work` goes on in the caller.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, result) = futures::channel::oneshot::channel();
    let span = tracing::Span::current();
    rayon::spawn_fifo(move || {
        // The caller may have stopped waiting.
        let _ = sender.send(catch_unwind(AssertUnwindSafe(|| span.in_scope(work))));
    });
    result.await.expect("the pool runs all that it is given").unwrap_or_else(|panic| resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_reaches_only_its_caller() {
        let failed = tokio::spawn(blocking(|| panic!("a parser's bug"))).await;
        assert!(failed.is_err_and(|error| error.is_panic()));
        assert_eq!(blocking(|| 7).await, 7);
    }
}
