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
use crate::record::Recording;
use crate::run::blocking;
use crate::store::portable::{self, PortableError};

/// A file in a run's folder. The numbers are positions in the list.
#[derive(Clone, Copy)]
pub(super) enum File {
    Brief,
    /// What the ledger had counted when it last closed.
    Spent,
    Recording(u32),
    Claim(u32),
}

#[derive(Clone)]
pub(super) struct Exchange {
    store: Arc<dyn ObjectStore>,
    location: Arc<str>,
}

/// One run's part of the exchange.
#[derive(Clone)]
pub(super) struct Folder {
    exchange: Exchange,
    run: String,
}

impl Exchange {
    pub fn open(location: &str) -> Result<Self, FleetError> {
        // Errors name the location, and a worker's errors go into Temporal's history.
        // A key may hold a slash, so the URL need not parse.
        if let Some((scheme, rest)) = location.split_once("://")
            && let Some((keys, place)) = rest.rsplit_once('@')
            && keys.contains(':')
        {
            let advice = "give its keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and not in the URL";
            return Err(fault(&format!("{scheme}://{place}"), advice));
        }
        match store_at(location) {
            Ok(store) => Ok(Self { store, location: location.into() }),
            Err(cause) => Err(fault(location, cause)),
        }
    }

    pub fn folder(&self, run: &str) -> Folder {
        Folder { exchange: self.clone(), run: run.to_owned() }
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
    FleetError::Exchange { location: location.to_owned(), cause: cause.to_string() }
}

impl Folder {
    fn path(&self, file: File) -> Path {
        let name = match file {
            File::Brief => "brief.json".into(),
            File::Spent => "spent.json".into(),
            File::Recording(position) => format!("site-{position}.asrs"),
            File::Claim(position) => format!("claim-{position}.asrs"),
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

    async fn get(&self, file: File) -> Result<Option<Bytes>, FleetError> {
        self.if_present(async { self.exchange.store.get(&self.path(file)).await?.bytes().await }.await)
    }

    /// Says whether the file was written, which [`PutMode::Create`] leaves to the first writer alone.
    async fn put(&self, file: File, content: Vec<u8>, mode: PutMode) -> Result<bool, FleetError> {
        match self.exchange.store.put_opts(&self.path(file), content.into(), mode.into()).await {
            Ok(_) => Ok(true),
            Err(Error::AlreadyExists { .. }) => Ok(false),
            Err(error) => Err(self.fault(error)),
        }
    }

    pub async fn remove(&self, file: File) -> Result<(), FleetError> {
        self.if_present(self.exchange.store.delete(&self.path(file)).await).map(drop)
    }

    /// Something that changes whenever the file is written.
    pub async fn edition(&self, file: File) -> Result<Option<String>, FleetError> {
        let found = self.if_present(self.exchange.store.head(&self.path(file)).await)?;
        Ok(found.map(|file| file.e_tag.unwrap_or_else(|| file.last_modified.to_string())))
    }

    pub async fn read<T: DeserializeOwned>(&self, file: File) -> Result<Option<T>, FleetError> {
        self.get(file).await?.map(|json| serde_json::from_slice(&json)).transpose().map_err(|error| self.fault(error))
    }

    pub async fn write(&self, file: File, value: &impl Serialize) -> Result<(), FleetError> {
        let json = serde_json::to_vec(value).map_err(|error| self.fault(error))?;
        self.put(file, json, PutMode::Overwrite).await.map(drop)
    }

    pub async fn fetch(&self, file: File) -> Result<Option<Recording>, FleetError> {
        let Some(packed) = self.get(file).await? else { return Ok(None) };
        Ok(Some(blocking(move || portable::unpack(&packed)).await?))
    }

    /// Writes a portable run file, and says whether `mode` let it.
    pub async fn send(&self, file: File, recording: Recording, mode: PutMode) -> Result<bool, FleetError> {
        let packed = blocking(move || portable::pack(&recording)).await.map_err(PortableError::from)?;
        self.put(file, packed, mode).await
    }

    /// Refuses a store that would let two workers both win a claim. The brief must be there already.
    pub async fn require_first_writer_wins(&self) -> Result<(), FleetError> {
        if self.put(File::Brief, Vec::new(), PutMode::Create).await? {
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
        let folder = Exchange::open(outer.path().join("a b").to_str().unwrap()).unwrap().folder("../..");
        assert_eq!(folder.edition(File::Brief).await.unwrap(), None);
        let writers = (0..8).map(|writer| folder.put(File::Brief, vec![b'0' + writer], PutMode::Create));
        let won = futures::future::try_join_all(writers).await.unwrap();
        assert_eq!(won.iter().filter(|won| **won).count(), 1);
        assert_eq!(folder.read(File::Brief).await.unwrap(), won.iter().position(|won| *won));
        assert_eq!(std::fs::read_dir(outer.path().join("a b")).unwrap().count(), 1);
    }

    #[test]
    fn other_kinds_of_url_are_refused() {
        assert!(Exchange::open("gs://bucket").err().unwrap().to_string().contains("s3://BUCKET/PREFIX"));
    }

    #[test]
    fn keys_in_a_url_are_refused_and_not_repeated() {
        for location in ["s3://id:secret@bucket/asrs", "s3://id:secret/with/slashes@bucket/asrs"] {
            let error = Exchange::open(location).err().unwrap().to_string();
            assert!(error.contains("s3://bucket/asrs") && !error.contains("secret"), "{error}");
        }
    }
}
