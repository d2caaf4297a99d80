//! The folder or bucket through which a run's files travel.

use std::sync::Arc;

use anyhow::bail;
use bytes::Bytes;
use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{Error, ObjectStore, ObjectStoreExt, PutMode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::FleetError;
use crate::limits::blocking;
use crate::record::Recording;
use crate::store::portable::{self, PortableError};

/// A file in a run's folder. A recording is named by its position in the list.
#[derive(Clone, Copy)]
pub(super) enum ExchangeFile {
    Manifest,
    /// What the ledger had counted when it last closed.
    Spent,
    Recording(u32),
    /// The part of an earlier run that the site may reuse.
    Reusable(u32),
    Claim {
        name: blake3::Hash,
        attempt: u32,
    },
}

#[derive(Clone)]
pub(super) struct ArtifactStore {
    store: Arc<dyn ObjectStore>,
    location: Arc<str>,
}

/// One run's part of the exchange.
#[derive(Clone)]
pub(super) struct RunFolder {
    exchange: ArtifactStore,
    run: String,
}

impl ArtifactStore {
    pub fn open(location: &str) -> Result<Self, FleetError> {
        // Errors name the location, and a worker's errors go into Temporal's history.
        // A key may hold a slash, so the URL need not parse.
        if let Some((scheme, rest)) = location.split_once("://")
            && let Some((keys, bucket)) = rest.rsplit_once('@')
            && keys.contains(':')
        {
            let advice = "give its keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and not in the URL";
            return Err(fault(&format!("{scheme}://{bucket}"), advice));
        }
        match store_at(location) {
            Ok(store) => Ok(Self { store, location: location.into() }),
            Err(cause) => Err(fault(location, cause)),
        }
    }

    pub fn folder(&self, run: &str) -> RunFolder {
        RunFolder { exchange: self.clone(), run: run.to_owned() }
    }
}

fn store_at(location: &str) -> anyhow::Result<Arc<dyn ObjectStore>> {
    if !location.contains("://") {
        std::fs::create_dir_all(location)?;
        // A claim must outlive a power cut.
        return Ok(Arc::new(LocalFileSystem::new_with_prefix(location)?.with_fsync(true)));
    }
    let url = Url::parse(location)?;
    let ("s3", Some(bucket)) = (url.scheme(), url.host_str()) else { bail!("give a folder, or s3://BUCKET/PREFIX") };
    let bucket = AmazonS3Builder::from_env().with_bucket_name(bucket).build()?;
    Ok(Arc::new(PrefixStore::new(bucket, Path::from_url_path(url.path())?)))
}

fn fault(location: &str, cause: impl std::fmt::Display) -> FleetError {
    FleetError::ArtifactStore { location: location.to_owned(), cause: cause.to_string() }
}

impl RunFolder {
    fn path(&self, file: ExchangeFile) -> Path {
        let name = match file {
            ExchangeFile::Manifest => "manifest.json".into(),
            ExchangeFile::Spent => "spent.json".into(),
            ExchangeFile::Recording(position) => format!("site-{position}.asrs"),
            ExchangeFile::Reusable(position) => format!("reusable-{position}.asrs"),
            ExchangeFile::Claim { name, attempt } => format!("claim-{:.32}-{attempt}.asrs", name.to_hex()),
        };
        Path::from_iter([self.run.clone(), name])
    }

    fn fault(&self, cause: impl std::fmt::Display) -> FleetError {
        fault(&self.exchange.location, cause)
    }

    fn if_present<T>(&self, result: object_store::Result<T>) -> Result<Option<T>, FleetError> {
        match result {
            Ok(found) => Ok(Some(found)),
            Err(Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(self.fault(error)),
        }
    }

    async fn get(&self, file: ExchangeFile) -> Result<Option<Bytes>, FleetError> {
        self.if_present(async { self.exchange.store.get(&self.path(file)).await?.bytes().await }.await)
    }

    /// Says whether the file was written, which [`PutMode::Create`] leaves to the first writer alone.
    async fn put(&self, file: ExchangeFile, content: Vec<u8>, mode: PutMode) -> Result<bool, FleetError> {
        match self.exchange.store.put_opts(&self.path(file), content.into(), mode.into()).await {
            Ok(_) => Ok(true),
            Err(Error::AlreadyExists { .. }) => Ok(false),
            Err(error) => Err(self.fault(error)),
        }
    }

    pub async fn remove(&self, file: ExchangeFile) -> Result<(), FleetError> {
        self.if_present(self.exchange.store.delete(&self.path(file)).await).map(drop)
    }

    /// Something that changes whenever the file is written.
    pub async fn revision(&self, file: ExchangeFile) -> Result<Option<String>, FleetError> {
        let found = self.if_present(self.exchange.store.head(&self.path(file)).await)?;
        Ok(found.map(|file| file.e_tag.unwrap_or_else(|| file.last_modified.to_string())))
    }

    pub async fn read<T: DeserializeOwned>(&self, file: ExchangeFile) -> Result<Option<T>, FleetError> {
        self.get(file).await?.map(|json| serde_json::from_slice(&json)).transpose().map_err(|error| self.fault(error))
    }

    pub async fn write(&self, file: ExchangeFile, value: &impl Serialize) -> Result<(), FleetError> {
        let json = serde_json::to_vec(value).map_err(|error| self.fault(error))?;
        self.put(file, json, PutMode::Overwrite).await.map(drop)
    }

    pub async fn fetch(&self, file: ExchangeFile) -> Result<Option<Recording>, FleetError> {
        let Some(packed) = self.get(file).await? else { return Ok(None) };
        Ok(Some(blocking(move || portable::unpack(&packed)).await?))
    }

    /// Writes a portable run file, and says whether `mode` let it.
    pub async fn send(&self, file: ExchangeFile, recording: Recording, mode: PutMode) -> Result<bool, FleetError> {
        let packed = blocking(move || portable::pack(&recording)).await.map_err(PortableError::from)?;
        self.put(file, packed, mode).await
    }

    /// Refuses a store that would let two workers both win a claim. The manifest must be there already.
    pub async fn require_first_writer_wins(&self) -> Result<(), FleetError> {
        if self.put(ExchangeFile::Manifest, Vec::new(), PutMode::Create).await? {
            return Err(self.fault("it ignores conditional writes (If-None-Match), which a fleet relies on"));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn only_the_first_writer_creates_a_file_and_a_run_cannot_leave_the_folder() {
        let outer = tempfile::tempdir().unwrap();
        let folder = ArtifactStore::open(outer.path().join("a b").to_str().unwrap()).unwrap().folder("../..");
        assert_eq!(folder.revision(ExchangeFile::Manifest).await.unwrap(), None);
        let writers = (0..8).map(|writer| folder.put(ExchangeFile::Manifest, vec![b'0' + writer], PutMode::Create));
        let won = futures::future::try_join_all(writers).await.unwrap();
        assert_eq!(won.iter().filter(|won| **won).count(), 1);
        assert_eq!(folder.read(ExchangeFile::Manifest).await.unwrap(), won.iter().position(|won| *won));
        assert_eq!(std::fs::read_dir(outer.path().join("a b")).unwrap().count(), 1);
    }

    #[test]
    fn other_kinds_of_url_are_refused() {
        assert!(ArtifactStore::open("gs://bucket").err().unwrap().to_string().contains("s3://BUCKET/PREFIX"));
    }

    #[test]
    fn keys_in_a_url_are_refused_and_not_repeated() {
        for location in ["s3://id:secret@bucket/asrs", "s3://id:secret/with/slashes@bucket/asrs"] {
            let error = ArtifactStore::open(location).err().unwrap().to_string();
            assert!(error.contains("s3://bucket/asrs"), "{error}");
            assert!(!error.contains("secret"), "{error}");
        }
    }
}
