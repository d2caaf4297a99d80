//! The one thread that writes. It commits in groups, so that many jobs share one disk sync.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use futures::channel::oneshot;
use rusqlite::{Connection, TransactionBehavior};

use super::StoreError;
use super::space::require_room_to_commit;

/// The longest that a write waits for company when nobody is waiting for it.
const LINGER: Duration = Duration::from_millis(100);
const LARGEST_GROUP: usize = 5000;

type Write = Box<dyn FnOnce(&Connection) -> Result<(), StoreError> + Send>;
type Waiter = oneshot::Sender<Result<(), String>>;

enum Message {
    Write(Write),
    Commit(Waiter),
}

pub(super) struct Writer {
    queue: Option<Sender<Message>>,
    thread: Option<std::thread::JoinHandle<()>>,
}

impl Writer {
    pub fn start(connection: Connection) -> Self {
        let (queue, messages) = mpsc::channel();
        Self { queue: Some(queue), thread: Some(std::thread::spawn(move || serve(connection, &messages))) }
    }

    pub fn write(&self, write: impl FnOnce(&Connection) -> Result<(), StoreError> + Send + 'static) {
        self.send(Message::Write(Box::new(write)));
    }

    pub async fn commit(&self) -> Result<(), StoreError> {
        let (waiter, done) = oneshot::channel();
        self.send(Message::Commit(waiter));
        done.await.unwrap_or_else(|_| Err("the writer stopped".into())).map_err(StoreError::Write)
    }

    fn send(&self, message: Message) {
        // If the thread is gone, the next commit says so.
        let _ = self.queue.as_ref().map(|queue| queue.send(message));
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.queue = None;
        if let Some(Err(_)) = self.thread.take().map(std::thread::JoinHandle::join) {
            tracing::error!("the store's writer panicked");
        }
    }
}

fn serve(mut connection: Connection, messages: &Receiver<Message>) {
    // After one failure nothing more is written, or a job with lost events could be marked done.
    let mut health = Ok(());
    while let Ok(first) = messages.recv() {
        let mut writes = Vec::new();
        let mut waiters = Vec::new();
        let mut next = Some(first);
        let until = Instant::now() + LINGER;
        while let Some(message) = next {
            match message {
                Message::Write(write) => writes.push(write),
                Message::Commit(waiter) => waiters.push(waiter),
            }
            if writes.len() >= LARGEST_GROUP {
                break;
            }
            let patience =
                if waiters.is_empty() { until.saturating_duration_since(Instant::now()) } else { Duration::ZERO };
            next = messages.recv_timeout(patience).ok();
        }
        if health.is_ok() && !writes.is_empty() {
            health = apply(&mut connection, writes).map_err(|error| error.to_string());
            if let Err(error) = &health {
                tracing::error!(error, "the store takes no more writes");
            }
        }
        for waiter in waiters {
            // The waiter may have gone.
            let _ = waiter.send(health.clone());
        }
    }
}

fn apply(connection: &mut Connection, writes: Vec<Write>) -> Result<(), StoreError> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for write in writes {
        write(&transaction)?;
    }
    require_room_to_commit(&transaction)?;
    Ok(transaction.commit()?)
}
