//! An agent's files, as a recording holds them.

use crate::record::{Body, Event, Job};

/// The largest file that is read. The longest public agents are under 50 KB.
pub const MOST_BYTES: usize = 2 << 20;

pub struct Bundle {
    /// The absolute path of the `.agent` file, because rules look at the folders around it.
    pub path: String,
    pub script: Body,
    /// The `.bundle-meta.xml` beside it.
    pub metadata: Option<Body>,
}

impl Bundle {
    /// From a `Source` job, which records the script and then any metadata.
    pub fn recorded(job: &Job) -> Option<Self> {
        let mut files = job.events.iter().filter_map(|event| match event {
            Event::File { path, content } => Some((path.clone(), content.clone())),
            _ => None,
        });
        let (path, script) = files.next()?;
        Some(Self { path, script, metadata: files.next().map(|(_, content)| content) })
    }
}
