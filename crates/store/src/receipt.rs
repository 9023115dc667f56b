//! The promise of an answer to an append.

use std::sync::Arc;

use tokio::sync::SetOnce;

use crate::Error;

/// Says when an append is durable. All the appends of one batch share one.
#[derive(Clone, Debug)]
pub struct Receipt(Arc<SetOnce<Result<(), Error>>>);

impl Receipt {
    /// A receipt for something that is durable already.
    pub fn done() -> Self {
        Self::settled(Ok(()))
    }

    /// Waits until the record, and so each one before it in its stream, would survive a power cut.
    pub async fn durable(&self) -> Result<(), Error> {
        self.0.wait().await.clone()
    }

    /// Whether the append is known to have failed. If so, each later one that was queued has failed too.
    pub fn failed(&self) -> bool {
        matches!(self.0.get(), Some(Err(_)))
    }

    /// The answer, if there is one yet.
    pub fn outcome(&self) -> Option<Result<(), Error>> {
        self.0.get().cloned()
    }

    pub(crate) fn pending() -> Self {
        Self(Arc::new(SetOnce::new()))
    }

    pub(crate) fn settled(outcome: Result<(), Error>) -> Self {
        Self(Arc::new(SetOnce::new_with(Some(outcome))))
    }

    pub(crate) fn settle(self, outcome: Result<(), Error>) {
        self.0.set(outcome).expect("a batch is settled once");
    }
}
